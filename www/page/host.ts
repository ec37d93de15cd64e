// What the page is given by whoever runs it. `www/browser` supplies one host, and `www/app` the other.
import type { Contributor, ContributorOptions, Totals, Workload } from "lendwatt";
import type { PageWorkload, TotalsName } from "./workload";
import type { WorkloadChoice } from "./workload-choice";

export interface Host {
  settings: Settings;
  records: Records;
  tools: Tools;
  runs: Runs;
  /** The server that the first destination names. Null if each run starts one of its own, which has no address. */
  localServer: URL | null;
  version(): Promise<string>;
}

export interface Settings {
  /** Fills the form in, and selects a workload. If it rejects, the page cannot be used. */
  fill(choice: WorkloadChoice): Promise<void>;
  /** Saves what the user changes from now on. */
  keep(choice: WorkloadChoice): void;
}

export interface History {
  totals: Totals;
  /** By local dates, such as `2027-01-31`. */
  days: Record<string, Totals>;
}

export interface Records {
  /** Rejects if the store cannot be read. */
  history(name: TotalsName): Promise<History>;
}

/** It returns what to show. */
export type Tool = (workload: PageWorkload, signal: AbortSignal) => Promise<HTMLElement[]>;
export type Tools = Record<"benchmark" | "selfTest" | "deviceReport", Tool>;

export interface Runs {
  createContributor(options: ContributorOptions): Promise<Contributor>;
  /** Passes on each run that was started elsewhere. It rejects once the page can no longer be used. */
  follow?(adopt: (workload: Workload, contributor: Contributor) => void): Promise<never>;
}
