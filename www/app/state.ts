import type { Result, Status, Workload } from "lendwatt";
import { ask } from "./api";
import type { AppStatus } from "./generated/types";

export interface AppState {
  /** While no process reports, it lacks those of the workload's fields that tell of the moment. */
  status: Partial<Status> & Pick<Status, "state"> & AppStatus & { workload: Workload | null };
  results: Result[];
  resultsSoFar: number;
}

/** A histogram's counts are shown in full, so one that a double would round stays text. */
function keepListsExact(this: unknown, _key: string, value: unknown, context?: { source?: string }): unknown {
  const isRounded = Array.isArray(this) && typeof value === "number" && value > Number.MAX_SAFE_INTEGER;
  return isRounded ? (context?.source ?? value) : value;
}

/** With the results that have come since `resultsSoFar` was `resultsSeen`. */
export async function fetchState(resultsSeen?: number): Promise<AppState> {
  const query = resultsSeen === undefined ? "" : `?results=${resultsSeen}`;
  return JSON.parse(await ask("GET", `/app/state${query}`), keepListsExact);
}
