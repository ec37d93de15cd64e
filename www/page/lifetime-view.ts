// All that this browser, or the app, has contributed to the chosen workload.
import { dailyTotals, lifetimeTotals, type Status, type Totals } from "lendwatt";
import { isApp } from "../app/api";
import { appHistory } from "../app/records";
import { byId, setText } from "./dom";
import { groupDigits, spokenCount } from "./format";
import { showHistory } from "./history-view";
import type { TotalsName } from "./workload";

const HISTORY_MS = 5000;

const searched = byId("lifetime-searched", HTMLElement);
const accepted = byId("lifetime-accepted", HTMLElement);
const unkept = byId("lifetime-unkept", HTMLElement);

let wanted: TotalsName | undefined;
let isReloadDue = false;

function showTotals(totals: Totals | null): void {
  searched.dataset.count = totals?.searched ?? "";
  setText(searched, totals ? spokenCount(Number(totals.searched)) : "–");
  setText(accepted, totals ? groupDigits(String(totals.accepted)) : "–");
}

/** Null if the store cannot be read, and undefined if another workload has been chosen since. */
async function loadHistory(name: TotalsName): Promise<Totals | null | undefined> {
  const stored = isApp ? appHistory(name) : Promise.all([lifetimeTotals(name), dailyTotals(name)]);
  const [totals, days] = await stored.catch(() => [null, {}] as const);
  if (name !== wanted) return undefined;
  showHistory(days);
  return totals;
}

/** For before a run, whose statuses then carry the totals. */
export async function loadLifetime(name: TotalsName): Promise<void> {
  wanted = name;
  const totals = await loadHistory(name);
  if (totals === undefined) return;
  showTotals(totals);
  unkept.hidden = totals !== null;
}

export function followLifetime({ lifetime }: Status): void {
  if (lifetime) showTotals(lifetime);
  if (isReloadDue) return;
  isReloadDue = true;
  setTimeout(() => {
    isReloadDue = false;
    if (wanted) void loadHistory(wanted);
  }, HISTORY_MS);
}
