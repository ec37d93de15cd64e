/** The origin's one IndexedDB database. The engine's worker writes it, and the page's thread may read it. */

import { promisifyRequest, type UseStore } from "idb-keyval";

const [DATABASE, RECORDS] = ["lendwatt", "records"];

let connection: Promise<IDBDatabase> | undefined;

/** As idb-keyval's own stores, but a write is on the disk when it ends. */
export const records: UseStore = async (mode, use) => {
  connection ??= connect();
  try {
    return await use(
      (await connection).transaction(RECORDS, mode, { durability: "strict" }).objectStore(RECORDS),
    );
  } catch (error) {
    // The visitor may have cleared the site's data, which closes the connection.
    connection = undefined;
    throw error;
  }
};

async function connect(): Promise<IDBDatabase> {
  const request = indexedDB.open(DATABASE, 1);
  request.onupgradeneeded = (): void => void request.result.createObjectStore(RECORDS);
  const database = await promisifyRequest(request);
  database.onclose = database.onversionchange = (): void => {
    database.close();
    connection = undefined;
  };
  return database;
}

export function keysFrom(prefix: string): IDBKeyRange {
  return IDBKeyRange.bound(prefix, `${prefix}\uffff`);
}
