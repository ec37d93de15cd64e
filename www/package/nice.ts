/** `lendwatt/nice`: the package without any mining code. */

import { defineWidget } from "../widget";
import { niceWidget } from "../widget/nice";
import * as api from "./api.js";
import type {
  BenchOptions,
  BenchResult,
  Contributor,
  ContributorOptions,
  NiceMode,
  NiceScanOptions,
  NiceScanResults,
} from "./types.js";

export type * from "../widget/types.js";
export { probe } from "./api.js";
export { deviceReport } from "./device-report.js";
export { type ErrorCode, LendwattError } from "./error.js";
export { leaderboard } from "./leaderboard.js";
export { keptFinds, lifetimeTotals } from "./records.js";
export type * from "./types.js";

/** Checks the options and does nothing more: no worker, GPU or network is touched until `start()`. */
export const createContributor: (options: ContributorOptions<"nice">) => Promise<Contributor<"nice">> =
  api.createContributor;

/** Searches a range of your own. Nothing is sent anywhere. */
export const scan: <Mode extends NiceMode = "detailed">(
  options: NiceScanOptions<Mode>,
) => Promise<NiceScanResults[Mode]> = api.scan;

export const bench: (
  options: BenchOptions & { workload: "nice-detailed" | "nice-only" },
) => Promise<BenchResult> = api.bench;

defineWidget({ createContributor: api.createContributor }, [niceWidget]);
