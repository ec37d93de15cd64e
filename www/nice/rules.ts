import { exactTexts, oneOf } from "../package/options";
import type { Rules } from "../package/rules";
import { isPublic, rootUrl } from "../shared/address";
import { badOptions } from "../shared/error";
import type { Find, NiceMode, NiceScanOptions } from "./types";

const PUBLIC_SERVER = "https://api.nicenumbers.net";
const MAX_NAME_CHARS = 64;

export const niceRules: Rules<"nice", NiceScanOptions> = {
  name: "nice",
  benchmarks: { "nice-detailed": { mode: "detailed" }, "nice-only": { mode: "niceonly" } },
  totals: ["nice", "nice-only"],
  idle: {
    searched: 0,
    nice: [],
    field: null,
    histogram: null,
    best: null,
    accepted: 0,
    unsent: 0,
  },

  checkContribution({ server = "/", username, mode, ...others }) {
    // Ignoring it would send the results somewhere that was not meant.
    if ((others as { pool?: unknown }).pool !== undefined) {
      throw badOptions("The nice numbers search takes a server, not a pool.");
    }
    const root = isPublic(server) ? PUBLIC_SERVER : rootUrl("server", server);
    return { root, username: checkName(username), mode: checkMode(mode) };
  },

  checkScan: ({ mode, base, start, size }) => ({
    mode: checkMode(mode),
    ...exactTexts({ base, start, size }),
  }),

  addCounts: (status, earlier) => ({
    ...status,
    searched: status.searched + earlier.searched,
    accepted: status.accepted + earlier.accepted,
    nice: distinct([...earlier.nice, ...status.nice]),
  }),
};

/** A field that is resumed lists its finds again. */
function distinct(finds: Find[]): Find[] {
  return [...new Map(finds.map((find) => [`${find.base}:${find.number}`, find])).values()];
}

function checkMode(mode: string = "detailed"): NiceMode {
  // The benchmark's name has a hyphen, so people will write one here.
  return oneOf("mode", String(mode).replace(/nice-only/i, "niceonly"), ["detailed", "niceonly"]);
}

function checkName(name: string | undefined): string {
  const tidy = String(name ?? "")
    .trim()
    .toWellFormed();
  if (tidy.length > 2 * MAX_NAME_CHARS || [...tidy].length > MAX_NAME_CHARS) {
    throw badOptions(`The name may have at most ${MAX_NAME_CHARS} characters.`);
  }
  return tidy || "anonymous";
}
