/** Locks among the tabs of one origin. Each ends when it is released, or when its worker dies. */

import { tryLease } from "./leases";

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
  const held = releases.then(() => (navigator.locks ? tryWebLock(`lendwatt.${name}`) : tryLease(name)));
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
