import type { Texts } from "../shared/protocol";
import type { WaitReason } from "../shared/reason";
import type { ContributorOptions, Overview, Status, TaskOptions, Workload } from "./types";

export type Counts = Record<string, number>;

/** All that the package knows of one workload. The checked options are read by the workload's `web.rs`. */
export interface Rules<W extends Workload = Workload, ScanOptions extends TaskOptions = TaskOptions> {
  name: W;
  /** By name, each with the options that choose it. */
  benchmarks: Record<string, Texts>;
  /** The names that the engine keeps lifetime totals under. */
  totals: string[];
  /** By the same names: how the keys of the outbox's records begin, where work is kept. */
  outboxes?: Record<string, string>;
  /** Its own part of a status, before anything has run. No other field of the engine's is passed on. */
  idle: Omit<Status<W>, keyof Overview | "reason">;
  /** What no longer holds once a run has stopped, whatever its worker said last. */
  stopped: Partial<Status<W>>;
  /** Counts the results that storage holds for these checked options, under their names in a status. */
  countStored?(options: Texts): Promise<Counts>;
  checkContribution(options: ContributorOptions<W>): Texts;
  /** What to check when no server of this workload's answers at the address that these options give. */
  addressAdvice(options: Texts): string;
  /** Why a server that works well gives no work, if it has said so. */
  shortage?(status: Status<W>): WaitReason | null;
  checkScan(options: ScanOptions): Texts;
  /** A new worker counts from zero, so what its dead forerunner counted is added. */
  addCounts(status: Status<W>, earlier: Status<W>): Status<W>;
}
