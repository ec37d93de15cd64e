/** The messages between the page's thread, the engine's worker and its CPU workers. */

import type { Command } from "../generated/run-state.js";
import type { BrowserBackend } from "../generated/types.js";
import type { ErrorCode } from "./error.js";
import type { RequestTrouble } from "./reason.js";

export type Task = "contribute" | "scan" | "bench" | "probe";

export interface Pace {
  /** A percentage. */
  intensity: number;
  threads: number | undefined;
}

export interface DeviceChoice {
  backend: BrowserBackend;
  threads: number | undefined;
  allowSoftware: boolean;
}

/** Options that only one workload has. The wasm reads them by name. */
export type Texts = Record<string, string | undefined>;

export interface TaskSpec {
  task: Task;
  workload?: string;
  device: DeviceChoice;
  options: Texts;
  /** The server is the page's own origin only for want of another. */
  isServerUnnamed?: boolean;
}

/** A worker's first message. Every worker shares the one compiled module. */
export type Assignment = { module: WebAssembly.Module } & (
  | (TaskSpec & { directive?: Directive })
  | { task: "cpu"; port: MessagePort }
);

/** All that a run should now be doing, so that the latest makes any earlier one needless. */
export interface Directive extends Pace {
  command: Command;
}

/** What the engine's worker is told after its assignment. */
export type Instruction = Directive | { command: "try-now" };

/** From the engine's worker. `alive` is its first and comes every second. `done` is its last. */
export type Report =
  | { kind: "alive" | "lease-lost" | "no-gpu" | "banned" }
  | { kind: "request-trouble"; trouble: RequestTrouble | null }
  | { kind: "status" | "result" | "done"; value: unknown }
  | { kind: "start-cpu"; id: number; port: MessagePort }
  | { kind: "stop-cpu"; id: number }
  | { kind: "failure"; code: ErrorCode; message: string };
