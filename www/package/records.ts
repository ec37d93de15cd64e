/** Reads what the engine has stored. It starts no worker, so a page may call these before any click. */

import { promisifyRequest } from "idb-keyval";
import { keysFrom, records } from "../worker/database";
import { LendwattError } from "./error";
import type { Find, Totals, Workload } from "./types.js";
import { rulesFor } from "./workloads";

/** A record in another format was written by a later release, and is left alone. */
const FORMAT = 1;

export async function lifetimeTotals(workload: Workload): Promise<Totals> {
  const [{ searched, accepted } = { searched: "0", accepted: 0 }] = await read<Totals>(
    `totals-${rulesFor(workload).name}`,
  );
  return { searched, accepted };
}

/** Every near miss and nice number that this browser has found, whatever the server made of it. The best come first. */
export async function keptFinds(): Promise<Find[]> {
  const finds = (await read<Find>("find-")).map(({ base, number, num_uniques }) => ({
    base,
    number,
    num_uniques,
  }));
  return finds.sort((a, b) => a.base - a.num_uniques - (b.base - b.num_uniques));
}

async function read<Record>(prefix: string): Promise<Record[]> {
  const getAll = (store: IDBObjectStore): Promise<string[]> =>
    promisifyRequest(store.getAll(keysFrom(prefix)));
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
