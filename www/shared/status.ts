import type { Overview } from "../generated/types.js";

/** Whether a run has begun and not yet stopped. A paused or waiting one is active. */
export function isActive({ state }: Pick<Overview, "state">): boolean {
  return state !== "idle" && state !== "stopped";
}
