import { counted } from "../../page/format";
import type { PageWorkload, Variant } from "../../page/workload";
import { HASH_RATE } from "./format";
import { KNOWN_ANSWERS } from "./known-answers";
import { scanNonces } from "./scan";
import { askForTermsAgain, followDestination, shownTerms } from "./terms";
import { resetQuantusView, showQuantusStatus } from "./view";
import "./quantus.css";

const VARIANT: Variant = { benchmark: "quantus", totals: "quantus", knownAnswers: KNOWN_ANSWERS };

export const quantus: PageWorkload<"quantus"> = {
  name: "quantus",
  activityName: "Mining",
  rateFormat: HASH_RATE,
  variant: () => VARIANT,
  enter: followDestination,
  readOptions: (server: string) => ({ terms: shownTerms(server) }),
  showStatus: showQuantusStatus,
  progress: ({ shares }) => `${counted(shares.accepted, "share")} accepted`,
  reset: resetQuantusView,
  // A run fails when the relay's terms have changed, and so would every later run with the old ones.
  onFailure: askForTermsAgain,
  scan: scanNonces,
};
