import { readText } from "../worker/body.js";
import { LendwattError } from "./error.js";
import type { NiceMode } from "./types.js";
import { checkMode, niceRoot } from "./workloads/nice.js";

const TIMEOUT_MS = 15_000;
const MOST_LEADERS = 100;

export interface Leader {
  /** A stranger's text. */
  username: string;
  fields: number;
  /** In decimal. */
  numbers: string;
}

function isLeader(row: Partial<Leader> | null): row is Leader {
  const isCount = typeof row?.numbers === "string" && /^\d+$/.test(row.numbers);
  return isCount && typeof row.username === "string" && Number.isSafeInteger(row.fields);
}

/** Who has searched the most numbers for a server, best first. Null if it has no leaderboard, as only Lendwatt's do. */
export async function leaderboard(
  server: string = "/",
  mode: NiceMode = "detailed",
): Promise<Leader[] | null> {
  const root = niceRoot(server);
  const query = checkMode(mode) === "niceonly" ? "?mode=niceonly" : "";
  try {
    const response = await fetch(`${root}/leaderboard${query}`, {
      credentials: "omit",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    // A static host may answer every path with its own page.
    if (!response.headers.get("content-type")?.includes("json")) return null;
    const rows: unknown = JSON.parse(await readText(response));
    return Array.isArray(rows) && rows.every(isLeader) ? rows.slice(0, MOST_LEADERS) : null;
  } catch (cause) {
    throw new LendwattError("failed", `No leaderboard came from ${root}: ${(cause as Error).message}.`, {
      cause,
    });
  }
}
