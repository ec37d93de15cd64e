/** Reads what the engine has stored. It starts no worker, so a page may call these before any click. */

import { get, promisifyRequest } from "idb-keyval";
import { keysFrom, records } from "../worker/database";
import { LendwattError } from "./error";
import type { Find, Totals, Workload } from "./types.js";
import { rulesFor } from "./workloads";

export async function lifetimeTotals(workload: Workload): Promise<Totals> {
  const json = await get<string>(`totals.${rulesFor(workload).name}`, records).catch(unreadable);
  const { searched = "0", accepted = 0 } = JSON.parse(json ?? "{}");
  return { searched, accepted };
}

/** Every near miss and nice number that this browser has found, whatever the server made of it. */
export async function keptFinds(): Promise<Find[]> {
  const read = (store: IDBObjectStore): Promise<string[]> =>
    promisifyRequest(store.getAll(keysFrom("find.")));
  const kept = await records("readonly", read).catch(unreadable);
  return kept.map((json) => JSON.parse(json));
}

function unreadable(cause: unknown): never {
  throw new LendwattError("failed", "This browser does not let the site read its storage.", { cause });
}
