import type { Counts } from "./workload";

/** What has been done for one workload, mode and server, over all runs. */
export class Tally implements Counts {
  /** Counted from results, since a stopped run may still be delivering them when the next has begun. */
  accepted: number = 0;
  thisRun: number = 0;
  #earlierRuns = 0;

  get work(): number {
    return this.#earlierRuns + this.thisRun;
  }

  beginRun(): void {
    this.#earlierRuns = this.work;
    this.thisRun = 0;
  }
}
