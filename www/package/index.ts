/** What every entry exports. Each workload's `index.ts` adds its own. */

export { type ErrorCode, LendwattError } from "../shared/error.js";
export { createContributor } from "./contributor.js";
export { dailyTotals, lifetimeTotals } from "./records.js";
export { bench, probe, scan } from "./tasks.js";
export type {
  BenchOptions,
  BenchResult,
  Comfort,
  Contributor,
  ContributorOptions,
  DeviceOptions,
  ProbeOptions,
  ProbeResult,
  Result,
  Status,
  TaskOptions,
  TaskStatus,
  Totals,
  Workload,
} from "./types.js";
