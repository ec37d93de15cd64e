import type { BigNumber, TaskOptions } from "../package/types.js";
import type { AcceptedField, DetailedScan, NiceMode, NiceStatus } from "./generated/types.js";

export type { AcceptedField, Find, NiceMode, NiceStatus } from "./generated/types.js";

declare module "../package/types.js" {
  interface Workloads {
    nice: {
      options: NiceOptions;
      status: NiceStatus;
      result: AcceptedField;
      benchmark: "nice-detailed" | "nice-only" | "nice-midout";
      totals: "nice" | "nice-only";
    };
  }

  interface Scan {
    (options: MidoutScanOptions): Promise<MidoutScanResult>;
    <Mode extends NiceMode = "detailed">(options: NiceScanOptions<Mode>): Promise<NiceScanResult<Mode>>;
  }

  interface BenchOptions {
    /** For nice numbers: where to measure. The defaults are those of `lendwatt bench`. */
    base?: number;
    start?: BigNumber;
  }
}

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

export interface MidoutScanOptions extends TaskOptions {
  workload: "nice";
  mode: "midout";
  base: number;
  /** Such as `"4,10"`. The default is the base's usual one. */
  shape?: string;
  /** The first slice. */
  slice: BigNumber;
  /** How many slices. The default is 1. */
  count?: BigNumber;
}

export interface MidoutScanResult extends NiceScanResult<"niceonly"> {
  shape: string;
  survivors: number;
  checked: number;
  checksum: number;
}

/** Finished fields that this browser holds for one server and mode, whichever run or tab searched them. */
export type UnsentResults = Pick<NiceStatus, "unsent" | "refused">;
