// What a workload gives the page. Its text and panels are in its `markup.html`.
import type {
  BenchOptions,
  ContributorOptions,
  DeviceOptions,
  lifetimeTotals,
  Result,
  Status,
  Workload,
} from "lendwatt";
import type { RateFormat } from "./format";
import type { Link } from "./link";

export type TotalsName = Parameters<typeof lifetimeTotals>[0];

/** One case of the self-test. */
export interface KnownAnswer {
  name: string;
  holds(device: DeviceOptions, signal: AbortSignal): Promise<boolean>;
}

/** What differs between the modes of one workload. */
export interface Variant {
  benchmark: BenchOptions["workload"];
  totals: TotalsName;
  knownAnswers: KnownAnswer[];
}

export interface PageWorkload<W extends Workload = Workload> {
  name: W;
  /** What the masthead calls the `searching` state. */
  activityName: string;
  rateFormat: RateFormat;
  /** Fills in its own controls, as the page loads. */
  fillFromLink?(link: Link): void;
  /** In the app: ties to its settings those controls that `data-setting` cannot. */
  bindSettings?(): void;
  /** What the form now chooses. */
  variant(): Variant;
  /** The visitor has chosen this workload. `left` aborts when they choose another. */
  enter?(left: AbortSignal, onNewVariant: () => void): void;
  /** The options that only this workload has. Throws if it may not start. */
  readOptions(server: string): Partial<ContributorOptions<W>>;
  showStatus(status: Status<W>): void;
  /** In a few words. */
  progress(status: Status<W>): string;
  /** Clears the last run's figures, which must not stand under another server. */
  reset(): void;
  /** Also called for results that are delivered after their run, which had these options, has stopped. */
  onResult?(result: Result<W>, options: ContributorOptions<W>): void;
  onFailure?(): void;
  /** Runs the scan form, and returns what to show. */
  scan(signal: AbortSignal): Promise<HTMLElement[]>;
}
