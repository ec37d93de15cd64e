import { exactTexts, optionalTexts } from "../package/options";
import type { Rules } from "../package/rules";
import { badOptions } from "../shared/error";
import { KEY_PREFIXES } from "./generated/constants";
import { checkDestination, checkMode, checkName } from "./options";
import type { Find, MidoutScanOptions, NiceScanOptions } from "./types";
import { countUnsent } from "./unsent";

export const niceRules: Rules<"nice", NiceScanOptions | MidoutScanOptions> = {
  name: "nice",
  benchmarks: {
    "nice-detailed": { mode: "detailed" },
    "nice-only": { mode: "niceonly" },
    "nice-midout": { mode: "midout" },
  },
  totals: ["nice", "nice-only"],
  outboxes: { nice: KEY_PREFIXES.detailed, "nice-only": KEY_PREFIXES.niceonly },
  idle: {
    searched: 0,
    nice: [],
    field: null,
    histogram: null,
    best: null,
    accepted: 0,
    unsent: 0,
    refused: 0,
    noWork: null,
  },
  stopped: { field: null, noWork: null },
  countStored: countUnsent,

  checkContribution({ server, username, mode, ...others }) {
    // Ignoring it would send the results somewhere that was not meant.
    if ((others as { pool?: unknown }).pool !== undefined) {
      throw badOptions("The nice numbers search takes a server, not a pool.");
    }
    return { ...checkDestination({ server, mode }), username: checkName(username) };
  },

  addressAdvice: () => "Check that the address is a Lendwatt or nice numbers server’s.",

  shortage({ noWork }) {
    if (noWork === null) return null;
    return noWork === "finished" ? "search-finished" : "no-work";
  },

  checkScan(options) {
    if (isMidout(options)) {
      const { base, slice, count, shape } = options;
      return { mode: "midout", ...exactTexts({ base, slice }), ...optionalTexts({ count, shape }) };
    }
    const { mode, base, start, size } = options;
    return { mode: checkMode(mode), ...exactTexts({ base, start, size }) };
  },

  addCounts: (status, earlier) => ({
    ...status,
    searched: status.searched + earlier.searched,
    accepted: status.accepted + earlier.accepted,
    nice: distinct([...earlier.nice, ...status.nice]),
  }),
};

function isMidout(options: NiceScanOptions | MidoutScanOptions): options is MidoutScanOptions {
  return /^\s*mid-?out\s*$/i.test(String(options.mode));
}

/** A field that is resumed lists its finds again. */
function distinct(finds: Find[]): Find[] {
  return [...new Map(finds.map((find) => [`${find.base}:${find.number}`, find])).values()];
}
