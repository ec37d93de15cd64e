// Generated from the Rust source by tests/native/typescript.rs.

import type { Device, Phase, Totals } from "../../generated/types.js";

export type Source = "practice" | "node" | "stratum";

/**
 * `GET /quantus/info`: what a visitor must be told before starting.
 */
export type MiningTerms = { source: Source, 
/**
 * Who is paid, in the operator's words. `None` only for practice.
 */
payee: string | null, };

export type QuantusScanResult = { backend: "webgpu" | "cpu", 
/**
 * Every nonce whose hash is below the target, ascending, as 128 hex digits.
 */
hits: string[], };

export type AcceptedShare = { header: string, nonce: string, 
/**
 * It met the target of the relay's node or pool too, or solved a block for the captcha service.
 */
forwarded: boolean, 
/**
 * What the captcha service gave for it.
 */
token?: string, };

export type ShareCounts = { accepted: number, 
/**
 * Overtaken by a new job, whether that was noticed before or after sending.
 */
stale: number, rejected: number, 
/**
 * Those that were good enough for the relay's node or pool too.
 */
forwarded: number, 
/**
 * Solutions sent to a node, which never says whether it accepts them.
 */
sent: number, 
/**
 * Sent to a pool that has not answered.
 */
unanswered: number, };

export type QuantusStatus = { hashes: number, shares: ShareCounts, 
/**
 * The expected time to the next share, at this rate.
 */
secondsPerShare: number | null, 
/**
 * Set while the relay's own pool turns down what the relay sends it.
 */
upstreamRefusal: string | null, state: Phase | "idle", 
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

