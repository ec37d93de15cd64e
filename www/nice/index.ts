/** What the nice numbers search adds to the package's exports. */

export { keptFinds } from "./finds.js";
export type {
  AcceptedField,
  Find,
  MidoutScanOptions,
  MidoutScanResult,
  NiceMode,
  NiceScanOptions,
  NiceScanResult,
  NiceStatus,
  UnsentResults,
} from "./types.js";
export { unsentResults } from "./unsent.js";
