// Mining as the app does it: for a pool of the user's own.
import type { Status } from "lendwatt";
import type { AppWorkload } from "../../app";
import { quantusPage } from ".";
import { ownPoolField } from "./own-pool";
import { showPayeeOfRun } from "./payees-view";

export function quantusInApp(): AppWorkload {
  return {
    ...quantusPage,
    readOptions: () => ({}),
    showStatus(status: Status<"quantus">): void {
      quantusPage.showStatus(status);
      showPayeeOfRun(status);
    },
    fields: [ownPoolField()],
  };
}
