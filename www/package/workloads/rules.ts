import type { ContributorOptions, Overview, Status, Workload } from "../types";

/** All that the package knows of one workload. The checked options are read by `src/web`. */
export interface Rules<W extends Workload = Workload, ScanOptions = never> {
  name: W;
  benchmark: string;
  /** Its own part of a status, before anything has run. */
  idle: Omit<Status<W>, keyof Overview>;
  checkContribution(options: ContributorOptions): { root: string; [option: string]: unknown };
  checkScan(options: ScanOptions): object;
  /** A new worker counts from zero, so what its dead forerunner counted is added. */
  addCounts(status: Status<W>, earlier: Status<W>): Status<W>;
}
