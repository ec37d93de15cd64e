// All that this browser has contributed to the chosen workload.
import { lifetimeTotals, type Totals, type Workload } from "lendwatt";
import { byId, setText } from "./dom";
import { groupDigits, spokenCount } from "./format";

const searched = byId("lifetime-searched", HTMLElement);
const accepted = byId("lifetime-accepted", HTMLElement);
const unkept = byId("lifetime-unkept", HTMLElement);

let wanted: Workload | undefined;

export function showLifetime(totals: Totals | null): void {
  searched.dataset.count = totals?.searched ?? "";
  setText(searched, totals ? spokenCount(Number(totals.searched)) : "–");
  setText(accepted, totals ? groupDigits(String(totals.accepted)) : "–");
}

/** For before a run, whose statuses then carry the totals. */
export async function loadLifetime(workload: Workload): Promise<void> {
  wanted = workload;
  const totals = await lifetimeTotals(workload).catch(() => null);
  if (workload !== wanted) return;
  showLifetime(totals);
  unkept.hidden = totals !== null;
}
