// The tools, for whichever workload is chosen.
import { byId } from "../dom";
import type { Tools } from "../host";
import type { WorkloadChoice } from "../workload-choice";
import { runTool } from "./runner";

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
