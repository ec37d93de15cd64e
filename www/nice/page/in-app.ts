// The search as the app runs it.
import type { Find, NiceStatus } from "lendwatt";
import type { AppWorkload } from "../../app";
import { destinationField } from "../../app/destination";
import { readRecords } from "../../app/records";
import { nicePage } from ".";
import { withAutoMode } from "./auto-mode";
import { type FieldCounter, NONE_UNSENT, showAccepted, showUnsent } from "./fields-view";
import { settleDestination } from "./first-start";
import type { NiceRecords } from "./records";
import { storedBest } from "./stored-best";

const RECORDS: NiceRecords = {
  finds: async () => [...(await readRecords<Find>("find")).values()],
  async bestFinds(): Promise<Find[]> {
    // The page of 0.2.0 kept it in the browser, for the app too.
    const finds = [...(await readRecords<Find>("best")).values(), storedBest()];
    return finds.filter((find) => find !== null);
  },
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
  return {
    ...withAutoMode(nicePage(RECORDS, RUN_COUNTER)),
    askBeforeStart: settleDestination,
    fields: [destinationField("nice", "api-base")],
  };
}
