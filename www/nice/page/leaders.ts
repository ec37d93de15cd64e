// Asks a server who has searched the most numbers.
import type { NiceMode } from "lendwatt";
import { errorText } from "../../page/format";
import { rootUrl } from "../../shared/address";
import { get, readText } from "../../shared/http";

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

/** Best first. Null if the server has no leaderboard, as only Lendwatt's do. */
export async function fetchLeaders(server: string, mode: NiceMode): Promise<Leader[] | null> {
  const root = rootUrl("server", server);
  try {
    const response = await get(`${root}/leaderboard${mode === "niceonly" ? "?mode=niceonly" : ""}`);
    if (response.status === 404) return null;
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    // A static host may answer every path with its own page.
    if (!response.headers.get("content-type")?.includes("json")) return null;
    const rows: unknown = JSON.parse(await readText(response));
    return Array.isArray(rows) && rows.every(isLeader) ? rows.slice(0, MOST_LEADERS) : null;
  } catch (cause) {
    throw new Error(`No leaderboard came from ${root}: ${errorText(cause)}.`, { cause });
  }
}
