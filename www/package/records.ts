/** Reads what the engine has stored. It starts no worker, so a page may do this before any click. */

import { promisifyRequest } from "idb-keyval";
import { isKnownFormat, keysFrom, records } from "../shared/database";
import { LendwattError } from "../shared/error";
import type { Totals, Workload, Workloads } from "./types.js";
import { lookUp } from "./workloads";

/** As in `src/client/outbox/totals_store.rs`: what an outbox record has earned, which the totals take in a moment later. */
interface Credit extends Totals {
  id: number;
}

/** All that this browser has contributed from this origin. A mode that covers far more has a name of its own. */
export async function lifetimeTotals(workload: Workloads[Workload]["totals"]): Promise<Totals> {
  const [{ outboxes }, name] = lookUp(workload, ({ totals }) => totals);
  const outbox = keysFrom(outboxes?.[name] ?? `outbox-${name}-`);
  // In one transaction, or a credit could be seen twice or not at all.
  const [book, keys, texts] = await records("readonly", (store) =>
    Promise.all([
      promisifyRequest<string | undefined>(store.get(`totals-${name}`)),
      promisifyRequest(store.getAllKeys(outbox)),
      promisifyRequest<string[]>(store.getAll(outbox)),
    ]),
  ).catch(unreadable);
  const [totals] = parse<Totals & { included?: Record<string, Credit> }>(book ?? "", isCount);
  let [searched, accepted] = [BigInt(totals?.searched ?? 0), totals?.accepted ?? 0];
  for (const [index, text] of texts.entries()) {
    const [heading] = parse<{ credit: Credit }>(text.split("\n", 1).join(), ({ credit }) => isCount(credit));
    if (!heading) continue;
    const included = totals?.included?.[String(keys[index])];
    const before = included?.id === heading.credit.id && isCount(included) ? included : undefined;
    searched += BigInt(heading.credit.searched) - BigInt(before?.searched ?? 0);
    accepted += heading.credit.accepted - (before?.accepted ?? 0);
  }
  return { searched: String(searched > 0 ? searched : 0), accepted };
}

/** The same for each of the last 90 days on which there was work, by local dates such as `2027-01-31`. */
export async function dailyTotals(workload: Workloads[Workload]["totals"]): Promise<Record<string, Totals>> {
  const [, name] = lookUp(workload, ({ totals }) => totals);
  const [book] = await readRecords<Totals & { days?: Record<string, Totals> }>(`totals-${name}`, isCount);
  return Object.fromEntries(Object.entries(book?.days ?? {}).filter(([, totals]) => isCount(totals)));
}

function isCount(count: Partial<Totals> | undefined): boolean {
  return (
    typeof count?.searched === "string" && /^-?\d+$/.test(count.searched) && Number.isInteger(count.accepted)
  );
}

/** One spoilt record must not hide the others, so it is passed over. */
export async function readRecords<Content>(
  keys: string | IDBKeyRange,
  isWhole: (record: Partial<Content>) => boolean,
): Promise<Content[]> {
  return (await readTexts(keys)).flatMap((json) => parse(json, isWhole));
}

function parse<Content>(json: string, isWhole: (record: Partial<Content>) => boolean): Content[] {
  try {
    const record = JSON.parse(json);
    return isKnownFormat(record.version) && isWhole(record) ? [record] : [];
  } catch {
    return [];
  }
}

export function readTexts(keys: string | IDBKeyRange): Promise<string[]> {
  return records("readonly", (store) => promisifyRequest<string[]>(store.getAll(keys))).catch(unreadable);
}

function unreadable(cause: unknown): never {
  if (cause instanceof LendwattError) throw cause;
  throw new LendwattError("failed", "This browser does not let the site read its storage.", { cause });
}
