import { exactText, exactTexts } from "../package/options";
import type { Rules } from "../package/rules";
import { badOptions } from "../shared/error";
import { miningRoot } from "./address";
import type { QuantusScanOptions } from "./types";

export const quantusRules: Rules<"quantus", QuantusScanOptions> = {
  name: "quantus",
  benchmarks: { quantus: {} },
  totals: ["quantus"],
  idle: {
    hashes: 0,
    shares: { accepted: 0, stale: 0, rejected: 0, forwarded: 0, sent: 0, unanswered: 0 },
    secondsPerShare: null,
    upstreamRefusal: null,
  },
  stopped: { secondsPerShare: null, upstreamRefusal: null },

  checkContribution({ server, pool, terms }) {
    if (pool === undefined)
      return { root: miningRoot("server", server ?? "/"), terms: terms && JSON.stringify(terms) };
    const root = miningRoot("pool", pool);
    if (server !== undefined) throw badOptions("Give pool in place of server, not both.");
    return { root, destination: "pool" };
  },

  addressAdvice: ({ destination }) =>
    destination === "pool"
      ? "The pool option is for an HTTP pool service. If this is a Lendwatt relay, give it as the server, with no pool."
      : "Check that the address is a Lendwatt relay’s.",

  checkScan({ header, nonce, count, difficulty }) {
    const isHex = typeof nonce === "string";
    const text = exactText("nonce", nonce);
    if (!isHex && !/^\d+$/.test(text)) throw badOptions(`nonce: ${text} is not a whole number.`);
    return exactTexts({ header, nonce: isHex ? text : BigInt(text).toString(16), count, difficulty });
  },

  addCounts: ({ shares, ...status }, earlier) => ({
    ...status,
    hashes: status.hashes + earlier.hashes,
    shares: {
      ...shares,
      accepted: shares.accepted + earlier.shares.accepted,
      stale: shares.stale + earlier.shares.stale,
      rejected: shares.rejected + earlier.shares.rejected,
      forwarded: shares.forwarded + earlier.shares.forwarded,
    },
  }),
};
