// Generated from the Rust source by tests/native/typescript.rs.

import type { Device, Phase, Totals } from "../../generated/types.js";

export type Base = number;

export type NiceMode = "detailed" | "niceonly";

/**
 * Why a server that works well gives out no field.
 */
export type NoWork = "finished" | "held" | "none";

/**
 * A near miss, or a nice number if `num_uniques` equals `base`.
 */
export type Find = { base: Base, 
/**
 * In decimal.
 */
number: string, num_uniques: number, 
/**
 * The local date, such as `2027-01-31`. Finds that 0.1.0 kept have none.
 */
date?: string, };

export type NearMiss = { 
/**
 * In decimal.
 */
number: string, num_uniques: number, };

export type DetailedScan = { backend: "webgpu" | "cpu", 
/**
 * `bins[i]` counts the numbers whose square and cube have `i + 1` distinct digits.
 */
bins: Array<number>, numbers: Array<NearMiss>, };

export type AcceptedField = { 
/**
 * Empty in the nice-only mode.
 */
bins: Array<number>, numbers: Array<NearMiss>, base: Base, start: string, size: string, 
/**
 * Only for a mid-out field, whose `start` is then a place in this coordinate, and not one of its numbers.
 */
coordinate?: string, };

export type FieldInHand = { 
/**
 * From 0 to 1.
 */
progress: number, 
/**
 * At the present rate, if there is one.
 */
secondsLeft: number | null, base: Base, start: string, size: string, 
/**
 * Only for a mid-out field, whose `start` is then a place in this coordinate, and not one of its numbers.
 */
coordinate?: string, };

export type Histogram = { base: Base, bins: Array<number>, };

/**
 * The number with the most distinct digits so far, near miss or not.
 */
export type BestFind = { base: Base, 
/**
 * Most significant digit first.
 */
square: Array<number>, cube: Array<number>, 
/**
 * In decimal.
 */
number: string, num_uniques: number, };

export type NiceStatus = { 
/**
 * The oldest that is still being searched.
 */
field: FieldInHand | null, 
/**
 * Of all that was searched in the current base. Absent in the nice-only mode, as is `best`.
 */
histogram: Histogram | null, best: BestFind | null, 
/**
 * The nice numbers that this run has found.
 */
nice: Array<Find>, 
/**
 * Numbers, in this run. JavaScript rounds it above 2^53.
 */
searched: number, 
/**
 * Fields that the server has accepted.
 */
accepted: number, 
/**
 * With those that are kept for a later run.
 */
unsent: number, 
/**
 * Results that the server has refused. Each is kept for 30 days, and offered again by later runs.
 */
refused: number, 
/**
 * Why the server gives out no field, if it has said so.
 */
noWork: NoWork | null, state: Phase | "idle", 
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

export type BaseProgress = { mode: NiceMode, base: Base, 
/**
 * Every field has a result that shows a search, and no second search is pending.
 */
finished: boolean, size: string, searched: string, confirmed: string, 
/**
 * The sum of the results that stand. Only the detailed mode has it.
 */
bins?: Array<string>, 
/**
 * For equal parts of the base in order, the shares that are searched and confirmed, from 0 to 1.
 */
map: Array<[number, number]>, 
/**
 * The names with a claim or a result in the last ten minutes.
 */
active: Array<string>, 
/**
 * Numbers a second, over the last five to ten minutes. It is 0 while no one works on the base.
 */
rate: number, seconds_left: number | null, best: Array<CreditedFind>, };

export type CreditedFind = { mode: NiceMode, base: Base, number: string, num_uniques: number, 
/**
 * Of the first to send it.
 */
username: string, 
/**
 * In Unix seconds.
 */
found_at: number, };

