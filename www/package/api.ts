/** The functions that start workers. */

import { loaderFor } from "lendwatt-loader";
import type { Brief } from "../worker/protocol";
import { withinAllowance } from "./consent";
import { WorkerContributor } from "./contributor";
import { runOnce } from "./engine";
import { checkDevice, optionalTexts } from "./options";
import type {
  BenchOptions,
  BenchResult,
  Contributor,
  ContributorOptions,
  NiceMode,
  NiceScanOptions,
  NiceScanResults,
  ProbeOptions,
  ProbeResult,
  QuantusScanOptions,
  QuantusScanResult,
  TaskOptions,
  Workload,
} from "./types.js";
import { lookUp, rulesFor } from "./workloads";

/** Checks the options and does nothing more: no worker, GPU or network is touched until `start()`. */
export async function createContributor<W extends Workload>(
  options: ContributorOptions<W>,
): Promise<Contributor<W>> {
  const rules = rulesFor(options?.workload);
  // The threads come with the pace, which can change.
  const device = { ...checkDevice(options), threads: undefined };
  const brief: Brief = {
    task: "contribute",
    workload: rules.name,
    device,
    options: rules.checkContribution(options),
  };
  const plan = { brief, load: loaderFor(options) };
  return new WorkerContributor(rules, plan, options) as EventTarget as Contributor<W>;
}

/** Searches a range of your own. Nothing is sent anywhere. */
export function scan<Mode extends NiceMode = "detailed">(
  options: NiceScanOptions<Mode>,
): Promise<NiceScanResults[Mode]>;
export function scan(options: QuantusScanOptions): Promise<QuantusScanResult>;
export async function scan(options: NiceScanOptions | QuantusScanOptions): Promise<unknown> {
  const rules = rulesFor(options?.workload);
  return runTask(options, { task: "scan", workload: rules.name, options: rules.checkScan(options as never) });
}

export async function bench(options: BenchOptions): Promise<BenchResult> {
  const [rules, name] = lookUp(options?.workload, ({ benchmarks }) => Object.keys(benchmarks));
  const { seconds = 3, base, start } = options;
  const texts = { ...rules.benchmarks[name], ...optionalTexts({ seconds, base, start }) };
  return runTask(options, { task: "bench", workload: rules.name, options: texts }, 1000 * Number(seconds));
}

/** Measures the GPU's integer arithmetic, apart from any workload. */
export async function probe(options: ProbeOptions = {}): Promise<ProbeResult> {
  const { lanes, steps, reps } = options;
  return runTask(
    { ...options, backend: "webgpu" },
    { task: "probe", options: optionalTexts({ lanes, steps, reps }) },
  );
}

function runTask<Value>(
  given: TaskOptions,
  brief: Omit<Brief, "device">,
  expectedMs: number = 0,
): Promise<Value> {
  const plan = { brief: { ...brief, device: checkDevice(given) }, load: loaderFor(given) };
  return withinAllowance(expectedMs, (overdrawn) =>
    runOnce(plan, given.signal ? AbortSignal.any([given.signal, overdrawn]) : overdrawn),
  );
}
