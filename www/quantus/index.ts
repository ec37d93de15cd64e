/** What Quantus mining adds to the package's exports. */

export { miningTerms } from "./terms.js";
export type {
  AcceptedShare,
  MiningTerms,
  QuantusScanOptions,
  QuantusScanResult,
  QuantusStatus,
} from "./types.js";
