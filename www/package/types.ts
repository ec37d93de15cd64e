import type { LendwattError } from "./error.js";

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

export type Workload = "nice" | "quantus";

/** `detailed` counts the distinct digits of every number. `niceonly` skips all that cannot be nice, and is far faster. */
export type NiceMode = "detailed" | "niceonly";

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

export interface ContributorOptions<W extends Workload = Workload>
  extends DeviceOptions,
    Comfort,
    FileOptions {
  workload: W;
  /**
   * The root URL of a nice numbers server or a Quantus relay. The default is the page's own origin.
   * For `nice`, `public` names the public search.
   */
  server?: string;
  /** For `nice`. The default is `detailed`. */
  mode?: NiceMode;
  /** For `nice`: the name that results are credited to, at most 64 characters. The default is `anonymous`. */
  username?: string;
  /** For `quantus`, in place of `server`: the root URL of an HTTP pool service, which gives tokens for shares. */
  pool?: string;
  /** For `quantus`: the terms that the visitor was shown. Should the relay's differ, nothing is mined. */
  terms?: MiningTerms;
}

/** What a visitor must be told before mining for a relay. */
export interface MiningTerms {
  /** `practice` jobs are made up, and pay no one. */
  source: "practice" | "node" | "stratum";
  /** Who is paid, in the words of the relay's operator. */
  payee: string | null;
}

export interface TaskOptions extends DeviceOptions, FileOptions {
  /** Abandons the work, and rejects the promise with the signal's reason. */
  signal?: AbortSignal;
}

export interface NiceScanOptions<Mode extends NiceMode = NiceMode> extends TaskOptions {
  workload: "nice";
  /** The default is `detailed`. */
  mode?: Mode;
  base: number;
  start: BigNumber;
  size: BigNumber;
}

export interface QuantusScanOptions extends TaskOptions {
  workload: "quantus";
  /** 64 hex digits. */
  header: string;
  /** The first of `count` consecutive nonces. Text is hex, of up to 128 digits. */
  nonce: bigint | string;
  count: BigNumber;
  difficulty: BigNumber;
}

export interface BenchOptions extends TaskOptions {
  workload: "nice-detailed" | "nice-only" | "quantus";
  /** How long to measure, after warming up. The default is 3. */
  seconds?: number;
  /** For the two of nice numbers. */
  base?: number;
  start?: BigNumber;
}

export interface ProbeOptions extends Omit<TaskOptions, "backend" | "threads"> {
  /** The default is 1,048,576. */
  lanes?: BigNumber;
  /** The default is 4,096. */
  steps?: BigNumber;
  /** The best of these counts. The default is 3. */
  reps?: BigNumber;
}

/** The GPU's integer throughput, on chains of dependent steps. */
export interface ProbeResult {
  backend: "webgpu";
  device: string;
  lanes: number;
  steps: number;
  reps: number;
  chains: {
    name: string;
    seconds: number;
    stepsPerSecond: number;
    nanosecondsPerStep: number;
    /** The first and last lanes equal the CPU's. */
    isCorrect: boolean;
  }[];
  /** Each chain that did not compile, and why. */
  skipped: string[];
}

/** What this browser has to offer, for a bug report. */
export interface DeviceReport {
  /** Lendwatt's. */
  version: string;
  userAgent: string;
  cores: number;
  wasmSimd: boolean;
  webgpu: AdapterReport | { unavailable: string };
}

export interface AdapterReport {
  name: string;
  isSoftware: boolean;
  features: string[];
  /** Those that bear on compute shaders. */
  limits: Record<string, number>;
}

/** All that this browser has contributed to a workload, from this origin. */
export interface Totals {
  /** Numbers or hashes, in decimal. */
  searched: string;
  /** Fields or shares. */
  accepted: number;
}

/** A near miss, or a nice number if `num_uniques` equals `base`. */
export interface Find extends NearMiss {
  base: number;
}

export interface NearMiss {
  /** In decimal. */
  number: string;
  num_uniques: number;
}

export interface NiceScanResult {
  backend: Device["backend"];
  /** `bins[i]` counts the numbers whose square and cube have `i + 1` distinct digits. */
  bins: number[];
  numbers: NearMiss[];
}

export interface NiceScanResults {
  detailed: NiceScanResult;
  /** Its `numbers` are the nice ones alone. */
  niceonly: Omit<NiceScanResult, "bins">;
}

export interface QuantusScanResult {
  backend: Device["backend"];
  /** Every nonce whose hash is below the target, ascending, as 128 hex digits. */
  hits: string[];
}

export interface BenchResult extends Device {
  /** Numbers or hashes per second of wall-clock time, readback included. */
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
export interface Overview {
  state: State;
  /** One sentence for the visitor: what is happening, or what is being waited for and why. */
  message: string;
  /** Things that the visitor should know, such as why the GPU is not used. Oldest first. */
  notices: string[];
  device: Device | null;
  /** Numbers or hashes per second, over the last two seconds. */
  rate: number;
}

export interface NiceStatus extends Overview {
  /** As `lifetimeTotals()`, this run included. It is null until they have been read. */
  lifetime: Totals | null;
  /** Numbers searched in this run. Above 2^53 it is rounded. */
  searched: number;
  /** The nice numbers found in this run. Tell the visitor loudly. */
  nice: Find[];
  /** The oldest field still being searched. `progress` runs from 0 to 1, and `secondsLeft` is at the present rate. */
  field: (Field & { progress: number; secondsLeft: number | null }) | null;
  /** All that was searched in the current base, unfinished fields included. `bins` is as in `NiceScanResult`. Null in `niceonly`, as is `best`. */
  histogram: { base: number; bins: number[] } | null;
  best: BestFind | null;
  /** Fields that the server has accepted. */
  accepted: number;
  /** Fields that are searched and still on their way to the server. They go on being sent after `stop()`. */
  unsent: number;
}

/** A field that the server has accepted. */
export interface AcceptedField extends Field {
  /** Empty in `niceonly`. */
  bins: number[];
  numbers: NearMiss[];
}

export interface QuantusStatus extends Overview {
  /** As `lifetimeTotals()`, this run included. It is null until they have been read. */
  lifetime: Totals | null;
  /** The relay's, once joined. A pool service has none: it pays its own operator. */
  terms: MiningTerms | null;
  hashes: number;
  /** `forwarded` counts the accepted shares that were good enough for the relay's node or pool. */
  shares: { accepted: number; stale: number; rejected: number; forwarded: number };
  /** The expected time to the next share, at this rate. */
  secondsPerShare: number | null;
}

export interface AcceptedShare {
  header: string;
  nonce: string;
  /** A relay sent it on to its node or pool, or it solved a block for a pool service. */
  forwarded: boolean;
  /** From a pool service: the token that the share earned. */
  token?: string;
}

export type Status<W extends Workload = Workload> = { nice: NiceStatus; quantus: QuantusStatus }[W];

export interface ContributorEvents<W extends Workload = Workload> {
  /** A few times a second while running, and on every change of state. */
  status: CustomEvent<Status<W>>;
  result: CustomEvent<{ nice: AcceptedField; quantus: AcceptedShare }[W]>;
  /** The run has failed. A status with the state `stopped` follows. */
  error: CustomEvent<LendwattError>;
}

export interface Contributor<W extends Workload = Workload> extends EventTarget {
  readonly status: Status<W>;
  /** Begins a run, or resumes a paused one. It throws `no-consent` unless the visitor has just clicked or typed. */
  start(): void;
  /** Keeps the work in hand, and computes nothing until `start()`. */
  pause(): void;
  /** Takes no more work, and stops once the work in hand has been delivered. */
  finish(): void;
  /** Stops computing. Finished results are still sent. Unfinished fields return to the server after an hour. */
  stop(): void;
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
