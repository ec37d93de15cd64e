/** The tasks that give one value and send nothing. */

import { loaderFor } from "lendwatt-loader";
import { deferred } from "../shared/deferred";
import type { Brief } from "../shared/protocol";
import { requireCurrentBrowser } from "./browser";
import { withinAllowance } from "./consent";
import { Engine, type Plan } from "./engine";
import { checkDevice, optionalTexts } from "./options";
import type { BenchOptions, BenchResult, ProbeOptions, ProbeResult, Scan, TaskOptions } from "./types.js";
import { lookUp, rulesFor } from "./workloads";

/** Searches a range of your own. Nothing is sent anywhere. */
export const scan: Scan = async <Found>(options: TaskOptions & { workload: string }): Promise<Found> => {
  const rules = rulesFor(options?.workload);
  return runTask(options, { task: "scan", workload: rules.name, options: rules.checkScan(options) });
};

/** Measures this device's speed at a workload. */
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
  requireCurrentBrowser();
  const plan = { brief: { ...brief, device: checkDevice(given) }, load: loaderFor(given) };
  return withinAllowance(expectedMs, (overdrawn) =>
    runOnce(plan, given.signal ? AbortSignal.any([given.signal, overdrawn]) : overdrawn),
  );
}

async function runOnce<Value>(plan: Plan, signal: AbortSignal): Promise<Value> {
  signal.throwIfAborted();
  const { promise, resolve, reject } = deferred<unknown>();
  const engine = new Engine(plan, { done: resolve, failure: reject, died: reject });
  const abandon = (): void => reject(signal.reason);
  signal.addEventListener("abort", abandon);
  try {
    return (await promise) as Value;
  } finally {
    signal.removeEventListener("abort", abandon);
    engine.abort();
  }
}
