/** The engine's `Store`. Its other half is `src/browser/store.rs`. */

import { get, promisifyRequest } from "idb-keyval";
import { keysFrom, records } from "../shared/database";
import { changeRecord, confirmLeases } from "./leases";
import { type Claim, claim } from "./locks";

export class Store {
  readonly confirmLeases: () => Promise<void> = confirmLeases;

  keys(prefix: string): Promise<IDBValidKey[]> {
    return explained(records("readonly", (store) => promisifyRequest(store.getAllKeys(keysFrom(prefix)))));
  }

  read(key: string): Promise<string | undefined> {
    return explained(get(key, records));
  }

  write(key: string, value: string): Promise<void> {
    return explained(changeRecord(key, (store) => store.put(value, key)));
  }

  remove(key: string): Promise<void> {
    return explained(changeRecord(key, (store) => store.delete(key)));
  }

  claim(name: string): Claim {
    const { isGranted, release } = claim(name);
    return { isGranted: explained(isGranted), release };
  }
}

/** Browsers give these two failures no message, or a baffling one. */
const EXPLANATIONS: Record<string, string> = {
  QuotaExceededError: "the browser's storage for this site is full",
  SecurityError: "the browser forbids this site to store anything",
};

function explained<Value>(operation: Promise<Value>): Promise<Value> {
  return operation.catch((error: Error | null) => {
    throw new Error(EXPLANATIONS[error?.name ?? ""] ?? `the browser's storage failed (${error})`);
  });
}
