import { readTexts } from "../package/records";
import { isKnownFormat, keysFrom } from "../shared/database";
import type { Texts } from "../shared/protocol.js";
import { KEY_PREFIXES } from "./generated/constants";
import { checkDestination } from "./options";
import type { NiceMode, UnsentResults } from "./types.js";

interface StoredClaim {
  checkpoint: { left: unknown[] };
  refused?: unknown;
}

/** The finished fields that this browser holds for one server and mode. */
export async function unsentResults(
  options: { server?: string; mode?: NiceMode } = {},
): Promise<UnsentResults> {
  return countUnsent(checkDestination(options));
}

export async function countUnsent({ root, mode }: Texts): Promise<UnsentResults> {
  const records = await readTexts(keysFrom(KEY_PREFIXES[mode as NiceMode]));
  const results = records.flatMap((record) => resultsIn(record, root));
  const refused = results.filter((result) => result.refused).length;
  return { unsent: results.length - refused, refused };
}

/** One spoilt record must not hide the others. */
function resultsIn(record: string, root: string | undefined): StoredClaim[] {
  try {
    const [heading = "", ...lines] = record.trim().split("\n");
    // As `src/client/outbox` writes it: a line that names the server, and then one for each claim.
    const { version, server } = JSON.parse(heading);
    if (!isKnownFormat(version) || server !== root) return [];
    const claims = lines.map((line): StoredClaim => JSON.parse(line));
    return claims.filter(({ checkpoint }) => checkpoint.left.length === 0);
  } catch {
    return [];
  }
}
