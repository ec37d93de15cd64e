/** Locks among the tabs of one origin. Each ends when it is released, or when its worker dies. */

import { promisifyRequest } from "idb-keyval";
import { records } from "../shared/database";

const LEASE_MS = 8000;
const RENEWAL_MS = 2000;

export interface Claim {
  /** False while anyone else holds the lock. */
  isGranted: Promise<boolean>;
  /** May be called at any time. */
  release(): void;
}

/** Releasing takes a moment, and whoever has just released a lock must find it free. */
let releases: Promise<unknown> = Promise.resolve();

export function allReleased(): Promise<unknown> {
  return releases;
}

export function claim(name: string): Claim {
  const held = releases.then(() =>
    navigator.locks ? tryWebLock(`lendwatt.${name}`) : tryLease(`lease:${name}`),
  );
  return {
    isGranted: held.then((release) => release !== undefined),
    release(): void {
      releases = Promise.allSettled([releases, held.then((release) => release?.())]).then(() => {});
    },
  };
}

type Release = () => Promise<unknown>;

function tryWebLock(name: string): Promise<Release | undefined> {
  return new Promise((resolve, reject) => {
    const request: Promise<unknown> = navigator.locks.request(name, { ifAvailable: true }, (lock) => {
      if (!lock) return resolve(undefined);
      return new Promise<void>((letGo) =>
        resolve(() => {
          letGo();
          return request;
        }),
      );
    });
    request.catch(reject);
  });
}

interface Lease {
  holder: number;
  renewedAt: number;
}

/** An insecure origin has no Web Locks, so there a lock is a record that lapses unless it is renewed. */
async function tryLease(key: string): Promise<Release | undefined> {
  const holder = Math.random();
  const ifOurs = (change: (store: IDBObjectStore) => void): Promise<boolean> =>
    records("readwrite", async (store) => {
      const lease = await promisifyRequest<Lease | undefined>(store.get(key));
      // The clock may have been set back.
      if (lease && lease.holder !== holder && Math.abs(Date.now() - lease.renewedAt) < LEASE_MS) return false;
      change(store);
      await promisifyRequest(store.transaction);
      return true;
    });
  const renew = (): Promise<boolean> =>
    ifOurs((store) => store.put({ holder, renewedAt: Date.now() } satisfies Lease, key));

  if (!(await renew())) return undefined;
  // Should storage fail, the engine's own writes report it.
  const renewals = setInterval(() => renew().catch(() => {}), RENEWAL_MS);
  return () => {
    clearInterval(renewals);
    return ifOurs((store) => store.delete(key));
  };
}
