// Generated from the Rust source by tests/native/typescript.rs.

import type { Phase } from "./types.js";

/**
 * Where the user's orders have left a run. Starting is no order, since it makes a new run.
 */
export type RunState = "running" | "paused" | "finishing" | "paused-finishing" | "stopped" | "leaving";

/**
 * What a user can ask of a run.
 */
export type Order = "pause" | "resume" | "finish" | "stop" | "leave" | "try-now";

/**
 * What a session is to do now.
 */
export type Command = "run" | "pause" | "finish" | "stop" | "leave";

export const NEXT_STATE: Record<RunState, Record<Order, RunState>> = {
  "running": {"finish":"finishing","leave":"leaving","pause":"paused","resume":"running","stop":"stopped","try-now":"running"},
  "paused": {"finish":"finishing","leave":"leaving","pause":"paused","resume":"running","stop":"stopped","try-now":"paused"},
  "finishing": {"finish":"finishing","leave":"leaving","pause":"paused-finishing","resume":"finishing","stop":"stopped","try-now":"finishing"},
  "paused-finishing": {"finish":"finishing","leave":"leaving","pause":"paused-finishing","resume":"finishing","stop":"stopped","try-now":"paused-finishing"},
  "stopped": {"finish":"stopped","leave":"leaving","pause":"stopped","resume":"stopped","stop":"stopped","try-now":"stopped"},
  "leaving": {"finish":"leaving","leave":"leaving","pause":"leaving","resume":"leaving","stop":"leaving","try-now":"leaving"},
};
export const COMMANDS: Record<RunState, { free: Command; held: Command }> = {
  "running": {"free":"run","held":"pause"},
  "paused": {"free":"pause","held":"pause"},
  "finishing": {"free":"finish","held":"pause"},
  "paused-finishing": {"free":"pause","held":"pause"},
  "stopped": {"free":"stop","held":"stop"},
  "leaving": {"free":"leave","held":"leave"},
};
export const WITHOUT_ENGINE: Record<RunState, { state: Phase; message: string }> = {
  "running": {"message":"Starting.","state":"starting"},
  "paused": {"message":"Paused.","state":"paused"},
  "finishing": {"message":"Finishing the work in hand.","state":"finishing"},
  "paused-finishing": {"message":"Paused.","state":"paused"},
  "stopped": {"message":"Stopped.","state":"stopped"},
  "leaving": {"message":"Stopped.","state":"stopped"},
};
