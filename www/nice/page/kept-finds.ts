// The finds that this browser has kept, and their export.
import { type Find, keptFinds } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { groupDigits } from "../../page/format";
import { longList, saveJson } from "../../page/long-list";
import { announceIfNice, isKnown } from "./announcement";
import { offerBest } from "./best";

const count = byId("kept-finds", HTMLElement);
const exportButton = byId("export-finds", HTMLButtonElement);
const list = byId("finds", HTMLElement);

/** The store's and this visit's, so that a long list is not read over and over, and a failing store loses none. */
const finds = new Map<string, Find>();

const describe = ({ number, num_uniques, base }: Find): string =>
  `${groupDigits(number)} uses ${num_uniques === base ? "all" : `${num_uniques} of the`} ${base} digits in base ${base}`;

export function noteFinds(found: Find[]): void {
  const before = finds.size;
  for (const { base, number, num_uniques } of found) {
    const find = { base, number, num_uniques };
    finds.set(`${base}:${number}`, find);
    offerBest(find);
    // The visitor may have been away when it was found.
    if (!isKnown(find)) announceIfNice(find);
  }
  if (finds.size === before) return;
  const bestFirst = [...finds.values()].sort((a, b) => b.num_uniques / b.base - a.num_uniques / a.base);
  list.replaceChildren(longList("near-misses", bestFirst, describe));
  setText(count, groupDigits(String(finds.size)));
  exportButton.hidden = finds.size === 0;
}

/** The card of totals says so if the store cannot be read. */
export async function readKeptFinds(): Promise<void> {
  noteFinds(await keptFinds().catch(() => []));
}

async function exportFinds(): Promise<void> {
  await readKeptFinds();
  saveJson("lendwatt-finds.json", [...finds.values()]);
}

exportButton.addEventListener("click", exportFinds);
