import type { BrowserBackend, TaskProgress } from "../generated/types.js";
import type { LendwattError } from "../shared/error.js";
import type { WaitReason } from "../shared/reason.js";

export type { BenchResult, Overview, ProbeResult, Totals } from "../generated/types.js";

/** A whole number of any size. Text may be written as people type it: `1e9`, `1_000`, `0x1f`. */
export type BigNumber = bigint | string | number;

export interface DeviceOptions {
  /** `auto`, the default, tries WebGPU and falls back to the CPU. A named back end that cannot start is an error. */
  backend?: BrowserBackend;
  /** How many CPU workers to use, from 1 to 256. The default spares one core. */
  threads?: number;
  /** Accept a WebGPU adapter that is only a software renderer. */
  allowSoftware?: boolean;
}

/** Each workload's `types.ts` adds itself here: its `options`, `status`, `result`, `benchmark` and `totals`. */
// biome-ignore lint/suspicious/noEmptyInterface: the workloads fill it.
export interface Workloads {}

/** And here it adds the signature of its `scan`. */
// biome-ignore lint/suspicious/noEmptyInterface: the workloads fill it.
export interface Scan {}

export type Workload = keyof Workloads;
export type Status<W extends Workload = Workload> = Workloads[W]["status"] & {
  /** What the run is waiting for, if that is known. `message` says it in English. */
  reason: WaitReason | null;
};
/** What a server has accepted. */
export type Result<W extends Workload = Workload> = Workloads[W]["result"];

/** How a run shares the machine. `adjust()` changes these while it runs. */
export interface Comfort {
  /** The percentage of the time that the device is kept busy, from 1 to 100. Text may end in `%`. The default is 100. */
  intensity?: number | string;
  /** How many CPU workers to use, from 1 to 256. The default spares one core. */
  threads?: number;
  /** Wait while the machine is on battery, where the browser tells. The default is true. */
  pauseOnBattery?: boolean;
  /** Wait while the tab is hidden. The default is false. */
  pauseWhenHidden?: boolean;
  /** Keep the screen, and so the machine, awake while working. The default is false. */
  keepAwake?: boolean;
}

/** For `lendwatt/external`. The defaults lie beside that module. The other entries need no files. */
export interface FileOptions {
  /** Where `lendwatt/worker.js` is served. It must be on the page's own origin. */
  workerUrl?: string | URL;
  /** Where `lendwatt/lendwatt.wasm` is served. */
  wasmUrl?: string | URL;
}

interface CommonOptions extends DeviceOptions, Comfort, FileOptions {
  /** The root URL of the workload's server. The default is the page's own origin. */
  server?: string;
  /** Who is credited, where the workload has names: at most 64 characters. The default is `anonymous`. */
  username?: string;
}

export type ContributorOptions<W extends Workload = Workload> = { workload: W } & CommonOptions &
  Workloads[W]["options"];

/** A task was asked for just now, so it runs on battery too. */
export type TaskComfort = Pick<Comfort, "intensity" | "threads" | "pauseWhenHidden">;

/** How far a scan or a benchmark has come. */
export interface TaskStatus extends TaskProgress {
  /** Why it is paused, if it is. */
  waiting: string | null;
  /** A scan's options, as they were understood. */
  range: Record<string, string>;
}

export interface TaskOptions extends DeviceOptions, TaskComfort, FileOptions {
  /** Called a few times a second. `adjust` changes the settings that are named. */
  onStatus?(status: TaskStatus, adjust: (comfort: TaskComfort) => void): void;
  /** Abandons the work, and rejects the promise with the signal's reason. */
  signal?: AbortSignal;
}

export interface BenchOptions extends TaskOptions {
  workload: Workloads[Workload]["benchmark"];
  /** How long to measure, after warming up. The default is 3. */
  seconds?: number;
}

export interface ProbeOptions extends Omit<TaskOptions, "backend" | "onStatus" | keyof TaskComfort> {
  /** The default is 1,048,576. */
  lanes?: BigNumber;
  /** The default is 4,096. */
  steps?: BigNumber;
  /** The best of these counts. The default is 3. */
  reps?: BigNumber;
}

export interface ContributorEvents<W extends Workload = Workload> {
  /** A few times a second while running, and on every change of state. */
  status: CustomEvent<Status<W>>;
  result: CustomEvent<Result<W>>;
  /** The run has failed. A status with the state `stopped` follows. */
  error: CustomEvent<LendwattError>;
}

export interface Contributor<W extends Workload = Workload> extends EventTarget {
  readonly status: Status<W>;
  /**
   * Begins a run, or resumes a paused one. It throws `no-consent` unless the visitor has just clicked or typed.
   * If they did so in another window, such as a pop-up, pass that event.
   */
  start(gesture?: Event): void;
  /** Keeps the work in hand, and computes nothing until `start()`. */
  pause(): void;
  /** Takes no more work, and stops once the work in hand has been delivered. */
  finish(): void;
  /** Stops computing. Finished results are still sent, and an unfinished field is kept for the next run. */
  stop(): void;
  /** Tries failed requests again at once, unless the server has asked for the wait. */
  tryNow(): void;
  /** Changes the settings that are named, for this run and later ones. `undefined` restores a default. */
  adjust(comfort: Comfort): void;
  addEventListener<Type extends keyof ContributorEvents>(
    type: Type,
    listener: (event: ContributorEvents<W>[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...parameters: Parameters<EventTarget["addEventListener"]>): void;
  removeEventListener<Type extends keyof ContributorEvents>(
    type: Type,
    listener: (event: ContributorEvents<W>[Type]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...parameters: Parameters<EventTarget["removeEventListener"]>): void;
}
