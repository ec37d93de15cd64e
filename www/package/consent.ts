/** No work without the visitor's leave. Nothing here can be turned off. */

import { LendwattError } from "../shared/error";

const ALLOWANCE_MS = 30_000;

export function requireGesture(gesture: Event | undefined): void {
  if ([globalThis, windowOf(gesture)].some((it) => it?.navigator?.userActivation?.isActive)) return;
  throw new LendwattError(
    "no-consent",
    "Only the visitor can start this: call start() from a click or key handler.",
  );
}

/** The browser's own getter refuses whatever only looks like an event. */
function windowOf(gesture: Event | undefined): Window | null {
  try {
    return Reflect.get(UIEvent.prototype, "view", gesture);
  } catch {
    return null;
  }
}

let spentMs = 0;
let countedAt = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
const tasks = new Set<AbortController>();

/** Until the visitor has interacted with the page, all tasks share one allowance of time. */
export async function withinAllowance<Value>(
  expectedMs: number,
  task: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  count();
  if (!hasInteracted() && spentMs + expectedMs >= ALLOWANCE_MS) throw overdrawn();
  const controller = new AbortController();
  tasks.add(controller);
  count();
  try {
    return await task(controller.signal);
  } finally {
    count();
    tasks.delete(controller);
    count();
  }
}

/** Charges every running task for the time since the last count, and plans the next. */
function count(): void {
  const now = performance.now();
  spentMs += tasks.size * (now - countedAt);
  countedAt = now;
  clearTimeout(timer);
  if (tasks.size === 0 || hasInteracted()) return;
  if (spentMs < ALLOWANCE_MS) timer = setTimeout(count, Math.ceil((ALLOWANCE_MS - spentMs) / tasks.size));
  else for (const task of tasks) task.abort(overdrawn());
}

function hasInteracted(): boolean {
  return globalThis.navigator?.userActivation?.hasBeenActive ?? false;
}

function overdrawn(): LendwattError {
  return new LendwattError(
    "no-consent",
    `Until the visitor has interacted with the page, it gets ${ALLOWANCE_MS / 1000} seconds of work in all. Call this after a click.`,
  );
}
