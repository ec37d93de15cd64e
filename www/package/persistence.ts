/** A browser may clear a site's storage when the disk is low, and Safari does after a week without a visit. */

/** A result that is on its way is no reason to ask, since Firefox puts the question to the visitor. */
const UNSENT_FOR_MS = 10_000;

let timer: ReturnType<typeof setTimeout> | undefined;

/** Asks that storage be kept, if results go on waiting in it. */
export function noteUnsent(results: number): void {
  if (results > 0) {
    timer ??= setTimeout(() => navigator.storage?.persist?.().catch(() => false), UNSENT_FOR_MS);
  } else {
    clearTimeout(timer);
    timer = undefined;
  }
}
