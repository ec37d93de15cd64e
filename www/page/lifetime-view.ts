// All that this browser has contributed to the chosen workload.
import { lifetimeTotals, type Totals } from "lendwatt";
import { byId, setText } from "./dom";
import { groupDigits, spokenCount } from "./format";
import type { TotalsName } from "./workload";

const searched = byId("lifetime-searched", HTMLElement);
const accepted = byId("lifetime-accepted", HTMLElement);
const unkept = byId("lifetime-unkept", HTMLElement);

let wanted: TotalsName | undefined;

export function showLifetime(totals: Totals | null): void {
  searched.dataset.count = totals?.searched ?? "";
  setText(searched, totals ? spokenCount(Number(totals.searched)) : "–");
  setText(accepted, totals ? groupDigits(String(totals.accepted)) : "–");
}

/** For before a run, whose statuses then carry the totals. */
export async function loadLifetime(name: TotalsName): Promise<void> {
  wanted = name;
  const totals = await lifetimeTotals(name).catch(() => null);
  if (name !== wanted) return;
  showLifetime(totals);
  unkept.hidden = totals !== null;
}
