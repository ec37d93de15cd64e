// The benchmark and the scan, for whichever workload is chosen.
import { bench } from "lendwatt";
import { byId, create } from "./dom";
import { readDeviceOptions } from "./settings";
import { runTool } from "./tool-runner";
import type { PageWorkload } from "./workload";
import type { WorkloadChoice } from "./workload-choice";

async function benchmark(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  const result = await bench({ workload: workload.benchmark, signal, ...readDeviceOptions() });
  const { value, unit } = workload.rateFormat.parts(result.rate);
  const rate = create("p");
  rate.append(create("span", "figure", value), " ", create("span", "aside", unit));
  return [rate, create("p", "caption", `${result.device}, kernel ${result.kernel}`)];
}

export function setUpTools(choice: WorkloadChoice): void {
  byId("benchmark", HTMLButtonElement).addEventListener("click", () => {
    void runTool("Measuring, for a few seconds…", (signal) => benchmark(choice.chosen, signal));
  });
  byId("scan", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    void runTool("Scanning… Stop gives up.", (signal) => choice.chosen.scan(signal));
  });
}
