import { WorkerContributor } from "./contributor";
import { runOnce } from "./engine";
import { benchOptions, contributorOptions, scanOptions } from "./options";
import type {
  BenchOptions,
  BenchResult,
  Contributor,
  ContributorOptions,
  ScanOptions,
  ScanResult,
} from "./types.js";

export type * from "./types.js";

/** Checks the options and does nothing more: no worker, GPU or network is touched until `start()`. */
export async function createContributor(options: ContributorOptions): Promise<Contributor> {
  return new WorkerContributor(contributorOptions(options)) as Contributor;
}

/** Searches a range of your own. Nothing is sent anywhere. */
export async function scan(options: ScanOptions): Promise<ScanResult> {
  return runOnce("scan", scanOptions(options), options.signal);
}

export async function bench(options: BenchOptions): Promise<BenchResult> {
  return runOnce("bench", benchOptions(options), options.signal);
}
