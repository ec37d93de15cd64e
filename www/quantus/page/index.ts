import { counted } from "../../page/format";
import type { PageWorkload, Variant } from "../../page/workload";
import { HASH_RATE } from "./format";
import { KNOWN_ANSWERS } from "./known-answers";
import { scanNonces } from "./scan";
import { resetQuantusView, showQuantusStatus } from "./view";
import "./quantus.css";

const VARIANT: Variant = { benchmark: "quantus", totals: "quantus", knownAnswers: KNOWN_ANSWERS };

/** `in-browser.ts` and `in-app.ts` each add where its jobs come from. */
export const quantusPage: Omit<PageWorkload<"quantus">, "readOptions"> = {
  name: "quantus",
  activityName: "Mining",
  rateFormat: HASH_RATE,
  variant: () => VARIANT,
  showStatus: showQuantusStatus,
  progress: ({ shares }) => `${counted(shares.accepted, "share")} accepted`,
  reset: resetQuantusView,
  scan: scanNonces,
};
