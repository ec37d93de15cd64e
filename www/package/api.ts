/** The functions that start workers. */

import { loaderFor } from "lendwatt-loader";
import type { Task } from "../worker/protocol";
import { withinAllowance } from "./consent";
import { WorkerContributor } from "./contributor";
import { runOnce } from "./engine";
import { checkDevice, optionalTexts } from "./options";
import type {
  BenchOptions,
  BenchResult,
  Contributor,
  ContributorOptions,
  NiceScanOptions,
  NiceScanResult,
  ProbeOptions,
  ProbeResult,
  QuantusScanOptions,
  QuantusScanResult,
  TaskOptions,
  Workload,
} from "./types.js";
import { rulesFor } from "./workloads";

/** Checks the options and does nothing more: no worker, GPU or network is touched until `start()`. */
export async function createContributor<W extends Workload>(
  options: ContributorOptions<W>,
): Promise<Contributor<W>> {
  const rules = rulesFor(options?.workload);
  const checked = { workload: rules.name, device: checkDevice(options), ...rules.checkContribution(options) };
  const plan = { task: "contribute", options: checked, load: loaderFor(options) } as const;
  return new WorkerContributor(rules, plan, options) as EventTarget as Contributor<W>;
}

/** Searches a range of your own. Nothing is sent anywhere. */
export function scan(options: NiceScanOptions): Promise<NiceScanResult>;
export function scan(options: QuantusScanOptions): Promise<QuantusScanResult>;
export async function scan(options: NiceScanOptions | QuantusScanOptions): Promise<unknown> {
  const rules = rulesFor(options?.workload);
  return runTask("scan", options, { workload: rules.name, ...rules.checkScan(options as never) });
}

export async function bench(options: BenchOptions): Promise<BenchResult> {
  const rules = rulesFor(options?.workload, "benchmark");
  const { seconds = 3, base, start } = options;
  const checked = { workload: rules.name, ...optionalTexts({ seconds, base, start }) };
  return runTask("bench", options, checked, 1000 * seconds);
}

/** Measures the GPU's integer arithmetic, apart from any workload. */
export async function probe(options: ProbeOptions = {}): Promise<ProbeResult> {
  const { lanes, steps, reps } = options;
  return runTask("probe", { ...options, backend: "webgpu" }, optionalTexts({ lanes, steps, reps }));
}

function runTask<Value>(task: Task, given: TaskOptions, checked: object, expectedMs = 0): Promise<Value> {
  const plan = { task, options: { device: checkDevice(given), ...checked }, load: loaderFor(given) };
  return withinAllowance(expectedMs, (overdrawn) =>
    runOnce(plan, given.signal ? AbortSignal.any([given.signal, overdrawn]) : overdrawn),
  );
}
