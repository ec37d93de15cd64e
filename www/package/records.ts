/** Reads what the engine has stored. It starts no worker, so a page may call these before any click. */

import { promisifyRequest } from "idb-keyval";
import { keysFrom, records } from "../worker/database";
import { LendwattError } from "./error";
import type { Find, Totals, Workload } from "./types.js";
import { lookUp } from "./workloads";

/** A record in another format was written by a later release, and is left alone. */
const FORMAT = 1;

/** The nice-only mode covers so many more numbers that it has totals of its own. */
export async function lifetimeTotals(workload: Workload | "nice-only"): Promise<Totals> {
  const [, name] = lookUp(workload, ({ totals }) => totals);
  const [totals] = await read<Totals>(`totals-${name}`);
  return { searched: totals?.searched ?? "0", accepted: totals?.accepted ?? 0 };
}

/** Every near miss and nice number that this browser has found, whatever the server made of it. The best come first. */
export async function keptFinds(): Promise<Find[]> {
  const finds = (await read<Find>(keysFrom("find-"))).map(({ base, number, num_uniques }) => ({
    base,
    number,
    num_uniques,
  }));
  return finds.sort((a, b) => a.base - a.num_uniques - (b.base - b.num_uniques));
}

async function read<Record>(keys: string | IDBKeyRange): Promise<Record[]> {
  const getAll = (store: IDBObjectStore): Promise<string[]> => promisifyRequest(store.getAll(keys));
  return (await records("readonly", getAll).catch(unreadable)).flatMap((json) => {
    try {
      const record = JSON.parse(json);
      return record.version === FORMAT ? [record] : [];
    } catch {
      // One spoilt record must not hide the others.
      return [];
    }
  });
}

function unreadable(cause: unknown): never {
  throw new LendwattError("failed", "This browser does not let the site read its storage.", { cause });
}
