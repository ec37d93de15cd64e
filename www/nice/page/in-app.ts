// The search as the app runs it.
import type { Find, NiceStatus } from "lendwatt";
import type { AppWorkload } from "../../app";
import { destinationField } from "../../app/destination";
import { readRecords } from "../../app/records";
import { nicePage } from ".";
import { type FieldCounter, NONE_UNSENT, showAccepted, showUnsent } from "./fields-view";
import type { NiceRecords } from "./records";
import { storeBest, storedBest } from "./stored-best";

const RECORDS: NiceRecords = {
  finds: async () => [...(await readRecords<Find>("find")).values()],
  bestFinds: async () => [storedBest()].filter((find) => find !== null),
  keepBest: storeBest,
};

/** The app's run may be older than this visit, so the counts are the run's own. */
const RUN_COUNTER: FieldCounter = {
  showStatus(status: NiceStatus): void {
    showAccepted(status.accepted);
    showUnsent(status, status.state === "stopped" ? "kept for the next Start" : "on the way");
  },
  reset(): void {
    showAccepted(0);
    showUnsent(NONE_UNSENT, "on the way");
  },
};

export function niceInApp(): AppWorkload {
  return { ...nicePage(RECORDS, RUN_COUNTER), fields: [destinationField("nice", "api-base")] };
}
