import { badOptions } from "../error";
import { exactTexts, oneOf, rootUrl } from "../options";
import type { NiceMode, NiceScanOptions } from "../types";
import type { Rules } from "./rules";

const PUBLIC_SERVER = "https://api.nicenumbers.net";
const MAX_NAME_CHARS = 64;

export const nice: Rules<"nice", NiceScanOptions> = {
  name: "nice",
  benchmarks: { "nice-detailed": { mode: "detailed" }, "nice-only": { mode: "niceonly" } },
  totals: ["nice", "nice-only"],
  idle: {
    lifetime: null,
    searched: 0,
    nice: [],
    field: null,
    histogram: null,
    best: null,
    accepted: 0,
    unsent: 0,
  },

  checkContribution({ server, username, pool, mode }) {
    if (pool !== undefined) throw badOptions("The nice numbers search takes a server, not a pool.");
    return { root: niceRoot(server), username: checkName(username), mode: checkMode(mode) };
  },

  checkScan: ({ mode, base, start, size }) => ({
    mode: checkMode(mode),
    ...exactTexts({ base, start, size }),
  }),

  addCounts: (status, earlier) => ({
    ...status,
    searched: status.searched + earlier.searched,
    accepted: status.accepted + earlier.accepted,
    nice: [...earlier.nice, ...status.nice],
  }),
};

export function niceRoot(server: string = "/"): string {
  return String(server).trim().toLowerCase() === "public" ? PUBLIC_SERVER : rootUrl("server", server);
}

export function checkMode(mode: string = "detailed"): NiceMode {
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
