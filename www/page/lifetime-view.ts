// All that this browser has contributed to the chosen workload.
import { lifetimeTotals } from "lendwatt";
import { byId, setText } from "./dom";
import { groupDigits, spokenCount } from "./format";
import type { PageWorkload } from "./workload";

/** Results can come by the hundred each second, and each refresh reads the database. */
const REFRESH_MS = 2000;

const searched = byId("lifetime-searched", HTMLElement);
const accepted = byId("lifetime-accepted", HTMLElement);
const unkept = byId("lifetime-unkept", HTMLElement);

let shown: PageWorkload | undefined;
let isRefreshDue = false;

export async function showLifetime(workload: PageWorkload): Promise<void> {
  shown = workload;
  const totals = await lifetimeTotals(workload.name).catch(() => null);
  if (workload !== shown) return;
  searched.dataset.count = totals?.searched ?? "";
  setText(searched, totals ? spokenCount(Number(totals.searched)) : "–");
  setText(accepted, totals ? groupDigits(String(totals.accepted)) : "–");
  unkept.hidden = totals !== null;
}

export function refreshLifetimeSoon(): void {
  if (isRefreshDue) return;
  isRefreshDue = true;
  setTimeout(() => {
    isRefreshDue = false;
    if (shown) void showLifetime(shown);
  }, REFRESH_MS);
}
