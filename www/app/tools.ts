// The tools, as the program's own commands run them.
import { readComfort } from "../page/comfort";
import type { Tools } from "../page/host";
import { copyableReport } from "../page/tools/copyable-report";
import type { PageWorkload } from "../page/workload";
import { ask } from "./api";
import { deviceFlags } from "./devices";

async function report(title: string, commands: string[][], signal: AbortSignal): Promise<HTMLElement[]> {
  const { threads } = readComfort();
  const flags = [...deviceFlags(), ...(threads > 0 ? [`--threads=${threads}`] : [])];
  const texts = [];
  for (const words of commands) texts.push(await ask("POST", "/app/tool", [...words, ...flags], signal));
  return copyableReport(title, texts.join("\n"));
}

const bench = (workload: PageWorkload): string[] => ["bench", workload.variant().benchmark];

export const APP_TOOLS: Tools = {
  benchmark: (workload, signal) => report("Benchmark", [bench(workload)], signal),
  selfTest: (_, signal) => report("Self-test", [["selftest"]], signal),
  deviceReport: (workload, signal) =>
    report("Device report", [["devices"], ["selftest"], bench(workload)], signal),
};
