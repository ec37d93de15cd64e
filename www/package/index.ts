import { WorkerContributor } from "./contributor";
import { runOnce } from "./engine";
import { benchOptions, contributorOptions, scanOptions } from "./options";
import type {
  BenchOptions,
  BenchResult,
  Contributor,
  ContributorOptions,
  NiceScanOptions,
  NiceScanResult,
  QuantusScanOptions,
  QuantusScanResult,
  Workload,
} from "./types.js";

export { miningTerms } from "./terms.js";
export type * from "./types.js";

/** Checks the options and does nothing more: no worker, GPU or network is touched until `start()`. */
export async function createContributor<W extends Workload>(
  options: ContributorOptions<W>,
): Promise<Contributor<W>> {
  return new WorkerContributor(contributorOptions(options)) as EventTarget as Contributor<W>;
}

/** Searches a range of your own. Nothing is sent anywhere. */
export function scan(options: NiceScanOptions): Promise<NiceScanResult>;
export function scan(options: QuantusScanOptions): Promise<QuantusScanResult>;
export async function scan(options: NiceScanOptions | QuantusScanOptions): Promise<unknown> {
  return runOnce("scan", scanOptions(options), options.signal);
}

export async function bench(options: BenchOptions): Promise<BenchResult> {
  return runOnce("bench", benchOptions(options), options.signal);
}
