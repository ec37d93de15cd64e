// The finds that this browser has kept, and their export.
import { type Find, keptFinds } from "lendwatt";
import { byId, create, setText } from "../../page/dom";
import { groupDigits } from "../../page/format";
import { announceIfNice, isKnown } from "./announcement";

const count = byId("kept-finds", HTMLElement);
const exportButton = byId("export-finds", HTMLButtonElement);

/** The store's and this visit's, so that a long list is not read over and over, and a failing store loses none. */
const finds = new Map<string, Find>();

export function noteFinds(found: Find[]): void {
  for (const { base, number, num_uniques } of found) {
    const find = { base, number, num_uniques };
    finds.set(`${base}:${number}`, find);
    // The visitor may have been away when it was found.
    if (!isKnown(find)) announceIfNice(find);
  }
  setText(count, groupDigits(String(finds.size)));
  exportButton.hidden = finds.size === 0;
}

/** The card of totals says so if the store cannot be read. */
export async function readKeptFinds(): Promise<void> {
  noteFinds(await keptFinds().catch(() => []));
}

/** As JSON with numbers in quotes, because a spreadsheet would round a CSV's. */
async function exportFinds(): Promise<void> {
  await readKeptFinds();
  const file = new Blob([`${JSON.stringify([...finds.values()], null, 2)}\n`], { type: "application/json" });
  const link = create("a", { href: URL.createObjectURL(file), download: "lendwatt-finds.json" });
  link.click();
  URL.revokeObjectURL(link.href);
}

exportButton.addEventListener("click", exportFinds);
