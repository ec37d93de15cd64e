// What a workload gives the page. Its text and panels are in the markup, marked `data-workload`.
import type {
  BenchOptions,
  ContributorEvents,
  ContributorOptions,
  DeviceOptions,
  Status,
  Workload,
} from "lendwatt";
import type { RateFormat } from "./format";

/** One case of the self-test. */
export interface KnownAnswer {
  name: string;
  holds(device: DeviceOptions, signal: AbortSignal): Promise<boolean>;
}

export interface PageWorkload<W extends Workload = Workload> {
  name: W;
  /** What the masthead calls the `searching` state. */
  activityName: string;
  rateFormat: RateFormat;
  benchmark: BenchOptions["workload"];
  knownAnswers: KnownAnswer[];
  /** The visitor has chosen this workload. `left` aborts when they choose another. */
  enter?(left: AbortSignal): void;
  /** The options that only this workload has. Throws if it may not start. */
  readOptions(server: string): Partial<ContributorOptions<W>>;
  showStatus(status: Status<W>): void;
  /** Also called for results that are delivered after their run has stopped. */
  onResult?(result: ContributorEvents<W>["result"]["detail"]): void;
  onFailure?(): void;
  /** Runs the scan form, and returns what to show. */
  scan(signal: AbortSignal): Promise<HTMLElement[]>;
}
