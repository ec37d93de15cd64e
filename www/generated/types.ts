// Generated from the Rust source by tests/native/typescript.rs.

/**
 * The stage, as the user is told it.
 */
export type Phase = "starting" | "checking" | "searching" | "waiting" | "paused" | "finishing" | "stopped";

/**
 * The part of a status that is the same for every workload.
 */
export type Overview = { state: Phase | "idle", 
/**
 * One sentence for the user: what is happening, or what is being waited for and why.
 */
message: string, 
/**
 * It is waiting to try a request again, and the server has not forbidden doing so at once.
 */
canTryNow: boolean, 
/**
 * Things that the user should know, such as why the GPU is not used. Oldest first.
 */
notices: Array<string>, device: Device | null, 
/**
 * Numbers or hashes per second, over the last two seconds.
 */
rate: number, 
/**
 * With this run. Absent until they have been read.
 */
lifetime: Totals | null, };

/**
 * All that has been contributed to one workload.
 */
export type Totals = { 
/**
 * Numbers or hashes, in decimal.
 */
searched: string, 
/**
 * Fields or shares.
 */
accepted: number, };

export type Device = { kernel: string, 
/**
 * Such as `cpu`, `webgpu` or `vulkan`.
 */
backend: "webgpu" | "cpu", device: string, };

export type BenchResult = { 
/**
 * Numbers or hashes per second of wall-clock time, readback included.
 */
rate: number, kernel: string, 
/**
 * Such as `cpu`, `webgpu` or `vulkan`.
 */
backend: "webgpu" | "cpu", device: string, };

/**
 * How far a scan or a benchmark has come.
 */
export type TaskProgress = { device: Device | null, notices: Array<string>, rate: number, 
/**
 * From 0 to 1. Absent while the device is prepared, or a benchmark warms up.
 */
progress: number | null, secondsLeft: number | null, };

/**
 * What a page may ask for. `auto` tries WebGPU, and falls back to the CPU.
 */
export type BrowserBackend = "auto" | "webgpu" | "cpu";

export type ChainReport = { name: string, 
/**
 * The best time for all the lanes.
 */
seconds: number, stepsPerSecond: number, 
/**
 * That time, over the steps of one lane.
 */
nanosecondsPerStep: number, 
/**
 * The first and last lanes always ended where the CPU's do.
 */
isCorrect: boolean, };

/**
 * The GPU's integer throughput, on chains of dependent steps.
 */
export type ProbeResult = { chains: Array<ChainReport>, 
/**
 * Each chain that did not compile, and why.
 */
skipped: Array<string>, 
/**
 * Such as `cpu`, `webgpu` or `vulkan`.
 */
backend: "webgpu" | "cpu", device: string, lanes: number, steps: number, reps: number, };

