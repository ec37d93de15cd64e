import type { BigNumber, TaskOptions } from "../package/types.js";
import type { AcceptedShare, MiningTerms, QuantusScanResult, QuantusStatus } from "./generated/types.js";

export type { AcceptedShare, MiningTerms, QuantusScanResult, QuantusStatus };

declare module "../package/types.js" {
  interface Workloads {
    quantus: {
      options: QuantusOptions;
      status: QuantusStatus;
      result: AcceptedShare;
      benchmark: "quantus";
      totals: "quantus";
    };
  }

  interface Scan {
    // biome-ignore lint/style/useShorthandFunctionType: it is one overload of several.
    (options: QuantusScanOptions): Promise<QuantusScanResult>;
  }
}

interface QuantusOptions {
  /** In place of `server`, which is a relay: the root URL of an HTTP pool service, which gives tokens for shares. */
  pool?: string;
  /** The terms that the visitor was shown. Should the relay's differ, nothing is mined. */
  terms?: MiningTerms;
}

export interface QuantusScanOptions extends TaskOptions {
  workload: "quantus";
  /** 64 hex digits. */
  header: string;
  /** The first of `count` consecutive nonces. Text is hex, of up to 128 digits. */
  nonce: bigint | string;
  count: BigNumber;
  difficulty: BigNumber;
}
