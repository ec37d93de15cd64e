// The pauses that end by themselves. The app keeps the time, so the page may be closed meanwhile.
import { byId } from "../page/dom";
import { ask } from "./api";
import { report } from "./errors";

/** By their buttons, as `lendwatt pause --for` takes them. */
const LENGTHS = { "pause-for-hour": "1h", "pause-until-tomorrow": "tomorrow" };

export function offerTimedPauses(): void {
  for (const [id, length] of Object.entries(LENGTHS)) {
    byId(id, HTMLButtonElement).addEventListener("click", () =>
      ask("POST", `/run/pause-for/${length}`).catch(report),
    );
  }
}
