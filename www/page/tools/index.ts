// The tools, for whichever workload is chosen.
import { bench } from "lendwatt";
import { byId, create } from "../dom";
import type { PageWorkload } from "../workload";
import type { WorkloadChoice } from "../workload-choice";
import { showDeviceReport } from "./device-report";
import { readToolOptions } from "./progress";
import { runTool, type Tools } from "./runner";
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

export function setUpTools(choice: WorkloadChoice, tools: Tools): void {
  for (const [id, activity, tool] of [
    ["benchmark", "Measuring", tools.benchmark],
    ["self-test", "Testing", tools.selfTest],
    ["device-report", "Testing and measuring", tools.deviceReport],
  ] as const) {
    byId(id, HTMLButtonElement).addEventListener("click", () => {
      void runTool(activity, (signal) => tool(choice.chosen, signal));
    });
  }
  byId("scan", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    void runTool("Scanning", (signal) => choice.chosen.scan(signal));
  });
}
