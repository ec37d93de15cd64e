/** Reads what the engine has stored. It starts no worker, so a page may do this before any click. */

import { promisifyRequest } from "idb-keyval";
import { records } from "../shared/database";
import { LendwattError } from "../shared/error";
import type { Totals, Workload, Workloads } from "./types.js";
import { lookUp } from "./workloads";

/** A record in another format was written by a later release, and is left alone. */
const FORMAT = 1;

/** All that this browser has contributed from this origin. A mode that covers far more has a name of its own. */
export async function lifetimeTotals(workload: Workloads[Workload]["totals"]): Promise<Totals> {
  const [, name] = lookUp(workload, ({ totals }) => totals);
  const [totals] = await readRecords<Totals>(
    `totals-${name}`,
    ({ searched, accepted }) => isDecimal(searched) && Number.isInteger(accepted),
  );
  return { searched: totals?.searched ?? "0", accepted: totals?.accepted ?? 0 };
}

/** One spoilt record must not hide the others, so it is passed over. */
export async function readRecords<Content>(
  keys: string | IDBKeyRange,
  isWhole: (record: Partial<Content>) => boolean,
): Promise<Content[]> {
  return (await readTexts(keys)).flatMap((json) => {
    try {
      const record = JSON.parse(json);
      return record.version === FORMAT && isWhole(record) ? [record] : [];
    } catch {
      return [];
    }
  });
}

export function readTexts(keys: string | IDBKeyRange): Promise<string[]> {
  return records("readonly", (store) => promisifyRequest<string[]>(store.getAll(keys))).catch(unreadable);
}

export function isDecimal(value: unknown): boolean {
  return typeof value === "string" && /^\d+$/.test(value);
}

function unreadable(cause: unknown): never {
  throw new LendwattError("failed", "This browser does not let the site read its storage.", { cause });
}
