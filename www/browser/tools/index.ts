// The tools, as the package runs them.
import { bench } from "lendwatt";
import { create } from "../../page/dom";
import type { Tools } from "../../page/host";
import { readToolOptions } from "../../page/tools/progress";
import type { PageWorkload } from "../../page/workload";
import { showDeviceReport } from "./device-report";
import { selfTest } from "./self-test";

async function benchmark(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  const result = await bench({ workload: workload.variant().benchmark, signal, ...readToolOptions() });
  const { value, unit } = workload.rateFormat.parts(result.rate);
  const rate = create(
    "p",
    {},
    create("span", { class: "figure" }, value),
    " ",
    create("span", { class: "aside" }, unit),
  );
  const { intensity } = readToolOptions();
  const pace = intensity === 100 ? "" : `, at ${intensity}% intensity`;
  return [rate, create("p", { class: "caption" }, `${result.device}, kernel ${result.kernel}${pace}`)];
}

export const BROWSER_TOOLS: Tools = { benchmark, selfTest, deviceReport: showDeviceReport };
