import type { Result, Status, Workload } from "lendwatt";
import { get } from "./api";

export interface AppState {
  /** It lacks the workload's own fields until a process has reported. */
  status: Partial<Status> & Pick<Status, "state"> & { workload: Workload | null; error: string | null };
  results: Result[];
  resultsSoFar: number;
}

/** With the results that have come since `resultsSoFar` was `resultsSeen`. */
export function fetchState(resultsSeen?: number): Promise<AppState> {
  return get(resultsSeen === undefined ? "/app/state" : `/app/state?results=${resultsSeen}`);
}
