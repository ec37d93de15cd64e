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
  /** What the form now chooses. */
  variant(): Variant;
  /** The visitor has chosen this workload. `left` aborts when they choose another. */
  enter?(left: AbortSignal, onNewVariant: () => void): void;
  /** Start has been pressed, and it may have a question for the user. False starts nothing. */
  askBeforeStart?(): Promise<boolean>;
  /** Its own options, and its server. Throws if it may not start. */
  readOptions(): Partial<ContributorOptions<W>>;
  showStatus(status: Status<W>): void;
  /** Whether the status's lifetime totals are those of a variant that the page is not showing. */
  hasOtherTotals?(status: Status<W>): boolean;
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

/** The first is the default. */
export type Workloads<Each = PageWorkload> = [Each, ...Each[]];
