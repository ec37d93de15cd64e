import { isApp } from "../../app/api";
import { counted } from "../../page/format";
import type { PageWorkload, Variant } from "../../page/workload";
import { HASH_RATE } from "./format";
import { KNOWN_ANSWERS } from "./known-answers";
import { bindOwnPool } from "./own-pool";
import { scanNonces } from "./scan";
import { askForTermsAgain, followDestination, shownTerms } from "./terms";
import { resetQuantusView, showQuantusStatus } from "./view";
import "./quantus.css";

const VARIANT: Variant = { benchmark: "quantus", totals: "quantus", knownAnswers: KNOWN_ANSWERS };

type Source = Pick<PageWorkload<"quantus">, "enter" | "bindSettings" | "readOptions" | "onFailure">;

const OWN_POOL: Source = { bindSettings: bindOwnPool, readOptions: () => ({}) };
const RELAY: Source = {
  enter: followDestination,
  readOptions: (server: string) => ({ terms: shownTerms(server) }),
  // A run fails when the relay's terms have changed, and so would every later run with the old ones.
  onFailure: askForTermsAgain,
};

export const quantus: PageWorkload<"quantus"> = {
  name: "quantus",
  activityName: "Mining",
  rateFormat: HASH_RATE,
  variant: () => VARIANT,
  ...(isApp ? OWN_POOL : RELAY),
  showStatus: showQuantusStatus,
  progress: ({ shares }) => `${counted(shares.accepted, "share")} accepted`,
  reset: resetQuantusView,
  scan: scanNonces,
};
