// The finds that the host has kept, and their export.
import type { Find } from "lendwatt";
import { byId, create, setText } from "../../page/dom";
import { counted, groupDigits } from "../../page/format";
import { recentDays } from "../../page/history-view";
import { longList, saveJson } from "../../page/long-list";
import { announceIfNice, isKnown } from "./announcement";
import { offerBest } from "./best";
import type { NiceRecords } from "./records";

const count = byId("kept-finds", HTMLElement);
const exportButton = byId("export-finds", HTMLButtonElement);
const list = byId("finds", HTMLElement);

/** The store's and this visit's, so that a long list is not read over and over, and a failing store loses none. */
const finds = new Map<string, Find>();

function describe({ number, num_uniques, base, date }: Find): string {
  const used = num_uniques === base ? "all" : `${num_uniques} of the`;
  return `${groupDigits(number)} uses ${used} ${base} digits in base ${base}${date ? ` (${date})` : ""}`;
}

/** Below the bars of the days' work. */
function markDays(): void {
  const counts = new Map<string | undefined, number>();
  for (const { date } of finds.values()) counts.set(date, (counts.get(date) ?? 0) + 1);
  const mark = (date: string): HTMLElement =>
    create("i", counts.has(date) ? { title: `${date}: ${counted(counts.get(date) ?? 0, "find")}` } : {});
  byId("find-days", HTMLElement).replaceChildren(...recentDays().map(mark));
}

/** A find that is new to the page is today's, unless the store has given it. */
export function noteFinds(found: Find[], areStored: boolean = false): void {
  const before = finds.size;
  for (const { base, number, num_uniques, date: storedDate } of found) {
    const key = `${base}:${number}`;
    if (finds.has(key) && !areStored) continue;
    const date = areStored ? storedDate : recentDays().at(-1);
    const find = { base, number, num_uniques, ...(date && { date }) };
    finds.set(key, find);
    offerBest(find);
    // The visitor may have been away when it was found.
    if (!isKnown(find)) announceIfNice(find);
  }
  if (finds.size === 0 || (finds.size === before && !areStored)) return;
  markDays();
  const bestFirst = [...finds.values()].sort((a, b) => b.num_uniques / b.base - a.num_uniques / a.base);
  list.replaceChildren(longList("near-misses", bestFirst, describe));
  setText(count, groupDigits(String(finds.size)));
  exportButton.hidden = finds.size === 0;
}

/** The card of totals says so if the store cannot be read. */
export async function loadKeptFinds(records: NiceRecords): Promise<void> {
  noteFinds(await records.finds().catch(() => []), true);
}

export function offerExport(records: NiceRecords): void {
  exportButton.addEventListener("click", async () => {
    await loadKeptFinds(records);
    saveJson("lendwatt-finds.json", [...finds.values()]);
  });
}
