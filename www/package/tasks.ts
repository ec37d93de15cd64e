/** The tasks that give one value and send nothing. */

import { loaderFor } from "lendwatt-loader";
import { deferred } from "../shared/deferred";
import type { TaskSpec } from "../shared/protocol";
import { requireBrowser, requireCurrentBrowser } from "./browser";
import { withinAllowance } from "./consent";
import { Engine, type Plan } from "./engine";
import { checkComfort, checkDevice, optionalTexts } from "./options";
import { HOLD_MESSAGES, PowerWatcher } from "./power-watcher";
import type {
  BenchOptions,
  BenchResult,
  ProbeOptions,
  ProbeResult,
  Scan,
  TaskComfort,
  TaskOptions,
  TaskStatus,
} from "./types.js";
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
  spec: Omit<TaskSpec, "device">,
  expectedMs: number = 0,
): Promise<Value> {
  requireBrowser(`${spec.task}()`);
  requireCurrentBrowser();
  const plan = { spec: { ...spec, device: checkDevice(given) }, load: loaderFor(given) };
  return withinAllowance(expectedMs, (overdrawn) =>
    runOnce(plan, given, given.signal ? AbortSignal.any([given.signal, overdrawn]) : overdrawn),
  );
}

type Progress = Omit<TaskStatus, "waiting" | "range"> & { range: [string, string][] };

async function runOnce<Value>(plan: Plan, given: TaskOptions, signal: AbortSignal): Promise<Value> {
  signal.throwIfAborted();
  let wanted: TaskComfort = given;
  let comfort = checkComfort({ ...wanted, pauseOnBattery: false });
  const steer = (): void => engine.send({ command: power.hold(comfort) ? "pause" : "run", ...comfort.pace });
  const adjust = (changes: TaskComfort): void => {
    comfort = checkComfort({ ...wanted, ...changes, pauseOnBattery: false });
    wanted = { ...wanted, ...changes };
    steer();
  };
  const status = (reported: unknown): void => {
    const { range, ...progress } = reported as Progress;
    const hold = power.hold(comfort);
    const waiting = hold && HOLD_MESSAGES[hold];
    const still = waiting ? { rate: 0, secondsLeft: null } : {};
    given.onStatus?.({ ...progress, ...still, waiting, range: Object.fromEntries(range) }, adjust);
  };
  const { promise, resolve, reject } = deferred<unknown>();
  const power = new PowerWatcher(steer);
  const engine = new Engine(plan, { status, done: resolve, failure: reject, died: reject });
  steer();
  const abandon = (): void => reject(signal.reason);
  signal.addEventListener("abort", abandon);
  try {
    return (await promise) as Value;
  } finally {
    signal.removeEventListener("abort", abandon);
    power.close();
    engine.abort();
  }
}
