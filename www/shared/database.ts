/** The origin's one IndexedDB database. The engine's worker writes it, and the page's thread may read it. */

import { promisifyRequest, type UseStore } from "idb-keyval";
import { RECORD_VERSION } from "../generated/constants";
import { LendwattError } from "./error";

const DATABASE = "lendwatt";
const VERSION = 1;
const RECORDS = "records";

let connection: Promise<IDBDatabase> | undefined;

/** As idb-keyval's own stores, but a write is on the disk when it ends. */
export const records: UseStore = async (mode, use) => use((await begin(mode)).objectStore(RECORDS));

function requireStorage(): void {
  if ("IDBKeyRange" in globalThis) return;
  throw new LendwattError("unsupported-browser", "Reading stored work needs a browser, and this is none.");
}

async function begin(mode: IDBTransactionMode): Promise<IDBTransaction> {
  requireStorage();
  connection ??= connect();
  try {
    return (await connection).transaction(RECORDS, mode, { durability: "strict" });
  } catch (error) {
    // It never opened, or the visitor has cleared the site's data, which closes it.
    connection = undefined;
    throw error;
  }
}

async function connect(): Promise<IDBDatabase> {
  const request = indexedDB.open(DATABASE, VERSION);
  request.onupgradeneeded = (): void => void request.result.createObjectStore(RECORDS);
  const database = await promisifyRequest(request);
  database.onclose = database.onversionchange = (): void => {
    database.close();
    connection = undefined;
  };
  return database;
}

export function keysFrom(prefix: string): IDBKeyRange {
  requireStorage();
  return IDBKeyRange.bound(prefix, `${prefix}\uffff`);
}

/** A record in a later format is left alone. */
export function isKnownFormat(version: unknown): boolean {
  return (
    typeof version === "number" && Number.isInteger(version) && version >= 1 && version <= RECORD_VERSION
  );
}
