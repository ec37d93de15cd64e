import type { Texts } from "../../worker/protocol";
import type { ContributorOptions, Overview, Status, Workload } from "../types";

/** All that the package knows of one workload. The checked options are read by `src/web`. */
export interface Rules<W extends Workload = Workload, ScanOptions = never> {
  name: W;
  /** By name, each with the options that choose it. */
  benchmarks: Record<string, Texts>;
  /** The names that the engine keeps lifetime totals under. */
  totals: string[];
  /** Its own part of a status, before anything has run. */
  idle: Omit<Status<W>, keyof Overview>;
  checkContribution(options: ContributorOptions): Texts;
  checkScan(options: ScanOptions): Texts;
  /** A new worker counts from zero, so what its dead forerunner counted is added. */
  addCounts(status: Status<W>, earlier: Status<W>): Status<W>;
}
