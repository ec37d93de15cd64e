/** Starts workers, also on a page that requires Trusted Types. */

import { LendwattError } from "../shared/error";

const POLICY = "lendwatt";

interface Policy {
  createScriptURL(url: string): string;
}

declare const trustedTypes:
  | { defaultPolicy: Policy | null; createPolicy(name: string, rules: Policy): Policy }
  | undefined;

let policy: Policy | undefined;

/** The policy stays in this file, and is given only our own blob or a file on the page's origin. */
function trusted(url: string): string {
  // A page with a default policy has chosen to judge every URL itself.
  if (typeof trustedTypes === "undefined" || trustedTypes.defaultPolicy) return url;
  try {
    policy ??= trustedTypes.createPolicy(POLICY, { createScriptURL: (it) => it });
    return policy.createScriptURL(url);
  } catch {
    // A page may limit the policies' names, and yet not require their use.
    return url;
  }
}

/** It throws a `LendwattError`. */
export function startWorker(url: string, name: string): Worker {
  try {
    return new Worker(trusted(url), { name });
  } catch (cause) {
    if (!(cause instanceof TypeError)) throw workerBlocked(url, "the browser forbids it");
    throw new LendwattError(
      "worker-blocked",
      `This page's Trusted Types policy blocks Lendwatt's worker. Add ${POLICY} to trusted-types in its Content-Security-Policy or, if it has a default policy, let the worker's URL through that.`,
      { cause },
    );
  }
}

export function workerBlocked(url: string, why: string): LendwattError {
  const cure = url.startsWith("blob:")
    ? `Add blob: to worker-src in the page's Content-Security-Policy, or use "lendwatt/external"`
    : `Check that ${url} is the package's worker.js, and that worker-src allows it`;
  return new LendwattError("worker-blocked", `Lendwatt's worker did not start (${why}). ${cure}.`);
}
