/** The messages between the page's thread, the engine's worker and its CPU workers. */

export type Task = "contribute" | "scan" | "bench";
export type Command = "run" | "pause" | "finish" | "stop";

/** A worker's first message. Every worker shares the one compiled module. */
export type Assignment =
  { task: Task; module: WebAssembly.Module; options: string } | { task: "cpu"; module: WebAssembly.Module };

export interface CpuRequest {
  workload: string;
  work: string;
}

/** From the engine's worker. `done` is its last, and carries the task's value. */
export interface Report {
  kind: "status" | "result" | "failure" | "done";
  json: string;
}
