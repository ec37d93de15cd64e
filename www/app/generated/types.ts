// Generated from the Rust source by tests/native/typescript.rs.

import type { RunState } from "../../generated/run-state.js";

/**
 * A refusal as the page shows it, beside the control for its key if it has one.
 */
export type Problem = { table: string | null, key: string | null, line: number | null, 
/**
 * A whole sentence.
 */
message: string, };

/**
 * What the app's status has beside the workload's own.
 */
export type AppStatus = { version: string, 
/**
 * Null before the first Start.
 */
workload: string | null, run: RunState, 
/**
 * When the user's pause ends by itself, as in RFC 3339.
 */
pausedUntil: string | null, 
/**
 * Why the work does not run.
 */
failure: Problem | null, 
/**
 * The failure's message.
 */
error: string | null, 
/**
 * The settings file's path.
 */
settingsFile: string, 
/**
 * Why the settings file is not wholly in effect.
 */
settingsProblems: Array<Problem>, 
/**
 * It rises with each change of that file.
 */
settingsRevision: number, 
/**
 * Who is credited or paid, once that is known.
 */
credited: string | null, 
/**
 * In words: the rate while there is one, and what has been done.
 */
figures: Array<string>, };

