/** A whole number of any size. Text may be written as people type it: `1e9`, `1_000`, `0x1f`. */
export type BigNumber = bigint | string | number;

export interface DeviceOptions {
  /** `auto`, the default, tries WebGPU and falls back to the CPU. A named back end that cannot start is an error. */
  backend?: "auto" | "webgpu" | "cpu";
  /** How many CPU workers to use, from 1 to 256. The default spares one core. */
  threads?: number;
  /** Accept a WebGPU adapter that is only a software renderer. */
  allowSoftware?: boolean;
}

export interface ContributorOptions extends DeviceOptions {
  workload: "nice";
  /** The root URL of a server's API, or `public` for the public search. The default is the page's own origin. */
  server?: string;
  /** The name that results are credited to, at most 64 characters. The default is `anonymous`. */
  username?: string;
}

export interface ScanOptions extends DeviceOptions {
  workload: "nice";
  mode?: "detailed";
  base: number;
  start: BigNumber;
  size: BigNumber;
  /** Abandons the work, and rejects the promise with the signal's reason. */
  signal?: AbortSignal;
}

export interface BenchOptions extends DeviceOptions {
  workload: "nice-detailed";
  /** How long to measure, after warming up. The default is 3. */
  seconds?: number;
  base?: number;
  start?: BigNumber;
  /** Abandons the work, and rejects the promise with the signal's reason. */
  signal?: AbortSignal;
}

export interface NearMiss {
  /** In decimal. */
  number: string;
  num_uniques: number;
}

export interface ScanResult {
  backend: Device["backend"];
  /** `bins[i]` counts the numbers whose square and cube have `i + 1` distinct digits. */
  bins: number[];
  numbers: NearMiss[];
}

export interface BenchResult extends Device {
  /** Numbers per second of wall-clock time, readback included. */
  rate: number;
}

export interface Device {
  backend: "webgpu" | "cpu";
  device: string;
  kernel: string;
}

export interface Field {
  base: number;
  /** In decimal. */
  start: string;
  /** In decimal. */
  size: string;
}

/** The number with the most distinct digits so far, near miss or not. */
export interface BestFind extends NearMiss {
  base: number;
  /** The digits of the number's square in `base`, most significant first. */
  square: number[];
  cube: number[];
}

export type State =
  "idle" | "starting" | "checking" | "searching" | "waiting" | "paused" | "finishing" | "stopped";

/** Counts run from the last `start()` that followed a stop. */
export interface Status {
  state: State;
  /** One sentence for the visitor: what is happening, or what is being waited for and why. */
  message: string;
  /** Things that the visitor should know, such as why the GPU is not used. Oldest first. */
  notices: string[];
  device: Device | null;
  /** Numbers per second, over the last two seconds. */
  rate: number;
  /** The oldest field still being searched. `progress` runs from 0 to 1. */
  field: (Field & { progress: number }) | null;
  /** All that was searched in the current base, unfinished fields included. `bins` is as in `ScanResult`. */
  histogram: { base: number; bins: number[] } | null;
  best: BestFind | null;
  /** Fields that the server has accepted. */
  accepted: number;
  /** Fields that are searched and still on their way to the server. They go on being sent after `stop()`. */
  unsent: number;
}

/** A field that the server has accepted. */
export interface AcceptedField extends Field {
  bins: number[];
  numbers: NearMiss[];
}

export interface ContributorEvents {
  /** A few times a second while running, and on every change of state. */
  status: CustomEvent<Status>;
  result: CustomEvent<AcceptedField>;
  /** The run has failed. A status with the state `stopped` follows. */
  error: CustomEvent<Error>;
}

export interface Contributor extends EventTarget {
  readonly status: Status;
  /** Begins a run, or resumes a paused one. Call it when the visitor clicks. */
  start(): void;
  /** Keeps the fields in hand, and computes nothing until `start()`. */
  pause(): void;
  /** Claims no more, and stops once the fields in hand have been accepted. */
  finish(): void;
  /** Stops computing. Finished fields are still sent; unfinished ones return to the server after an hour. */
  stop(): void;
  addEventListener<Type extends keyof ContributorEvents>(
    type: Type,
    listener: (event: ContributorEvents[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...parameters: Parameters<EventTarget["addEventListener"]>): void;
  removeEventListener<Type extends keyof ContributorEvents>(
    type: Type,
    listener: (event: ContributorEvents[Type]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(...parameters: Parameters<EventTarget["removeEventListener"]>): void;
}
