import type { BigNumber, Device, Overview, TaskOptions } from "../package/types.js";

declare module "../package/types.js" {
  interface Workloads {
    nice: {
      options: NiceOptions;
      status: NiceStatus;
      result: AcceptedField;
      benchmark: "nice-detailed" | "nice-only";
      totals: "nice" | "nice-only";
    };
  }

  interface Scan {
    // biome-ignore lint/style/useShorthandFunctionType: it is one overload of several.
    <Mode extends NiceMode = "detailed">(options: NiceScanOptions<Mode>): Promise<NiceScanResult<Mode>>;
  }

  interface BenchOptions {
    /** For nice numbers: where to measure. The defaults are those of `lendwatt bench`. */
    base?: number;
    start?: BigNumber;
  }
}

/** `detailed` counts the distinct digits of every number. `niceonly` skips all that cannot be nice, and is far faster. */
export type NiceMode = "detailed" | "niceonly";

interface NiceOptions {
  /** `public` names the public search. */
  server?: string;
  /** The default is `detailed`. */
  mode?: NiceMode;
}

export interface NiceScanOptions<Mode extends NiceMode = NiceMode> extends TaskOptions {
  workload: "nice";
  /** The default is `detailed`. */
  mode?: Mode;
  base: number;
  start: BigNumber;
  size: BigNumber;
}

export type NiceScanResult<Mode extends NiceMode = "detailed"> = {
  detailed: DetailedScan;
  /** Its `numbers` are the nice ones alone. */
  niceonly: Omit<DetailedScan, "bins">;
}[Mode];

interface DetailedScan {
  backend: Device["backend"];
  /** `bins[i]` counts the numbers whose square and cube have `i + 1` distinct digits. */
  bins: number[];
  numbers: NearMiss[];
}

/** A near miss, or a nice number if `num_uniques` equals `base`. */
export interface Find extends NearMiss {
  base: number;
}

interface NearMiss {
  /** In decimal. */
  number: string;
  num_uniques: number;
}

interface Field {
  base: number;
  /** In decimal. */
  start: string;
  /** In decimal. */
  size: string;
}

/** The number with the most distinct digits so far, near miss or not. */
interface BestFind extends Find {
  /** The digits of the number's square in `base`, most significant first. */
  square: number[];
  cube: number[];
}

/** Finished fields that this browser holds for one server and mode, whichever run or tab searched them. */
export type UnsentResults = {
  /** On their way to the server. They go on being sent after `stop()`, and otherwise by the next run. */
  unsent: number;
  /** Refused by the server. They are kept, and each later run tries them once. */
  refused: number;
};

export interface NiceStatus extends Overview, UnsentResults {
  /** Numbers searched in this run. Above 2^53 it is rounded. */
  searched: number;
  /** The nice numbers found in this run. Tell the visitor loudly. */
  nice: Find[];
  /** The oldest field still being searched. `progress` runs from 0 to 1, and `secondsLeft` is at the present rate. */
  field: (Field & { progress: number; secondsLeft: number | null }) | null;
  /** All that was searched in the current base, unfinished fields included. `bins` is as a scan's. Null in `niceonly`, as is `best`. */
  histogram: { base: number; bins: number[] } | null;
  best: BestFind | null;
  /** Fields that the server has accepted. */
  accepted: number;
  /** Why the server has no field to give: its base is `finished`, the rest is `held` by others, or it has `none` in this mode. That is no error. */
  noWork: "finished" | "held" | "none" | null;
}

/** A field that the server has accepted. */
export interface AcceptedField extends Field {
  /** Empty in `niceonly`. */
  bins: number[];
  numbers: NearMiss[];
}
