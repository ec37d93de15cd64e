/**
 * An insecure origin has no Web Locks, so there a lock is a record that lapses unless it is renewed. A tab that is
 * frozen for too long may wake to find its work taken over, and must then neither write nor send any of it.
 */

import { promisifyRequest } from "idb-keyval";
import { records } from "../shared/database";
import { report } from "./report";

const LEASE_MS = 8000;
const RENEWAL_MS = 2000;

type Change = (store: IDBObjectStore) => void;

interface StoredLease {
  holder: number;
  renewedAt: number;
}

/** By the lock's name, which is the key of the record that it guards. */
const held = new Map<string, Lease>();

/** The clock may have been set back. */
const age = (time: number): number => Math.abs(Date.now() - time);

class Lease {
  private readonly key: string;
  private readonly holder: number = Math.random();
  /** Null until it has been taken. */
  private renewedAt: number | null = null;

  constructor(name: string) {
    this.key = `lease:${name}`;
  }

  get isOverdue(): boolean {
    return this.renewedAt !== null && age(this.renewedAt) > LEASE_MS - RENEWAL_MS;
  }

  /** Makes the change, or else renews the lease, in the same transaction that finds it to be ours. */
  ifOurs(change?: Change): Promise<boolean> {
    return records("readwrite", async (store) => {
      if (!this.mayTake(await promisifyRequest(store.get(this.key)))) return false;
      const renewedAt = Date.now();
      if (change) change(store);
      else store.put({ holder: this.holder, renewedAt } satisfies StoredLease, this.key);
      await promisifyRequest(store.transaction);
      if (!change) this.renewedAt = renewedAt;
      return true;
    });
  }

  /** If the lease is lost, the page's thread ends this worker, and until then nothing may go on. */
  async insist(change?: Change): Promise<void> {
    if (await this.ifOurs(change)) return;
    report({ kind: "lease-lost" });
    await new Promise(() => {});
  }

  release(): Promise<boolean> {
    return this.ifOurs((store) => store.delete(this.key));
  }

  private mayTake(stored: StoredLease | undefined): boolean {
    if (stored?.holder === this.holder) return true;
    if (this.renewedAt === null) return !stored || age(stored.renewedAt) >= LEASE_MS;
    // If it is gone before it could lapse, the site's data was cleared. If later, another tab has had it.
    return !stored && age(this.renewedAt) < LEASE_MS;
  }
}

/** Gives the way to release it, unless another holds it. */
export async function tryLease(name: string): Promise<(() => Promise<unknown>) | undefined> {
  const lease = new Lease(name);
  if (!(await lease.ifOurs())) return undefined;
  held.set(name, lease);
  const renewals = setInterval(() => renew(lease), RENEWAL_MS);
  return () => {
    clearInterval(renewals);
    held.delete(name);
    return lease.release();
  };
}

/** Should storage fail, the engine's own writes report it. */
function renew(lease: Lease): Promise<void> {
  return lease.insist().catch(() => {});
}

/** For before a result is sent: after a freeze, the engine's timers may fire before the renewals do. */
export async function confirmLeases(): Promise<void> {
  await Promise.all([...held.values()].filter((lease) => lease.isOverdue).map(renew));
}

/** Changes a record, provided that a lease on it, if there is one, is still ours. */
export function changeRecord(key: string, change: Change): Promise<void> {
  return (
    held.get(key)?.insist(change) ??
    records("readwrite", (store) => {
      change(store);
      return promisifyRequest(store.transaction);
    })
  );
}
