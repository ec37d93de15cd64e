// The search as a browser runs it.
import { keptFinds } from "lendwatt";
import type { BrowserWorkload } from "../../browser";
import type { Link } from "../../browser/link";
import { MODES } from "../generated/constants";
import { nicePage } from ".";
import { modeMenu } from "./mode";
import type { NiceRecords } from "./records";
import { storeBest, storedBest } from "./stored-best";
import { VisitCounter } from "./visit-counter";

const RECORDS: NiceRecords = {
  finds: keptFinds,
  bestFinds: async () => [storedBest()].filter((find) => find !== null),
  keepBest: storeBest,
};

function fillFromLink(link: Link): void {
  const mode = link.choice("mode", [...MODES, "nice-only"]);
  if (mode !== null) modeMenu.value = mode.replace("-", "");
}

export function niceInBrowser(): BrowserWorkload {
  return { ...nicePage(RECORDS, new VisitCounter()), fillFromLink };
}
