// Asks a server who has searched the most numbers.
import type { NiceMode } from "lendwatt";
import { errorText } from "../../page/format";
import { rootUrl } from "../../shared/address";
import { getJson, RequestFailure } from "../../shared/http";

const MOST_LEADERS = 100;

export interface Leader {
  /** An earlier release's server gives none. */
  rank?: number;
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

/** Best first, and then the row of `name`. Null if the server has no leaderboard, as only Lendwatt's do. */
export async function fetchLeaders(server: string, mode: NiceMode, name: string): Promise<Leader[] | null> {
  const root = rootUrl("server", server);
  try {
    const rows = await getJson(`${root}/leaderboard?${new URLSearchParams({ mode, name })}`);
    return Array.isArray(rows) && rows.every(isLeader) ? rows.slice(0, MOST_LEADERS) : null;
  } catch (cause) {
    // A static host may answer every path with its own page.
    if (cause instanceof RequestFailure && (cause.status === 404 || cause.kind === "not-json")) return null;
    throw new Error(`No leaderboard came from ${root}: ${errorText(cause)}.`, { cause });
  }
}
