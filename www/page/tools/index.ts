// The tools, for whichever workload is chosen.
import { bench } from "lendwatt";
import { byId, create } from "../dom";
import { readDeviceOptions } from "../settings";
import type { PageWorkload } from "../workload";
import type { WorkloadChoice } from "../workload-choice";
import { showDeviceReport } from "./device-report";
import { runTool } from "./runner";
import { selfTest } from "./self-test";

async function benchmark(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  const result = await bench({ workload: workload.variant().benchmark, signal, ...readDeviceOptions() });
  const { value, unit } = workload.rateFormat.parts(result.rate);
  const rate = create(
    "p",
    {},
    create("span", { class: "figure" }, value),
    " ",
    create("span", { class: "aside" }, unit),
  );
  return [rate, create("p", { class: "caption" }, `${result.device}, kernel ${result.kernel}`)];
}

export function setUpTools(choice: WorkloadChoice): void {
  for (const [id, waitingText, tool] of [
    ["benchmark", "Measuring, for a few seconds…", benchmark],
    ["self-test", "Checking against known answers…", selfTest],
    ["device-report", "Testing and measuring, for up to a minute… Stop gives up.", showDeviceReport],
  ] as const) {
    byId(id, HTMLButtonElement).addEventListener("click", () => {
      void runTool(waitingText, (signal) => tool(choice.chosen, signal));
    });
  }
  byId("scan", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    void runTool("Scanning… Stop gives up.", (signal) => choice.chosen.scan(signal));
  });
}
