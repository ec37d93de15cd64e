import type { BigNumber, Device, Overview, TaskOptions } from "../package/types.js";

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

/** What a visitor must be told before mining for a relay. */
export interface MiningTerms {
  /** `practice` jobs are made up, and pay no one. */
  source: "practice" | "node" | "stratum";
  /** Who is paid, in the words of the relay's operator. */
  payee: string | null;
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

export interface QuantusScanResult {
  backend: Device["backend"];
  /** Every nonce whose hash is below the target, ascending, as 128 hex digits. */
  hits: string[];
}

export interface QuantusStatus extends Overview {
  hashes: number;
  /** `forwarded` counts the accepted shares that were good enough for the relay's node or pool. */
  shares: { accepted: number; stale: number; rejected: number; forwarded: number };
  /** The expected time to the next share, at this rate. */
  secondsPerShare: number | null;
  /** Set while the relay's own pool turns down what the relay sends it. `message` says so too. */
  upstreamRefusal: string | null;
}

export interface AcceptedShare {
  header: string;
  nonce: string;
  /** A relay sent it on to its node or pool, or it solved a block for a pool service. */
  forwarded: boolean;
  /** From a pool service: the token that the share earned. */
  token?: string;
}
