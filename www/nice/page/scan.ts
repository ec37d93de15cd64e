// The scan of a range of numbers.
import { type NiceScanResult, scan } from "lendwatt";
import { byId, create } from "../../page/dom";
import { groupDigits } from "../../page/format";
import { readDeviceOptions } from "../../page/settings";
import { Histogram } from "./histogram";
import { readMode } from "./mode";

/** Small bases can have near misses by the thousand. */
const MOST_LISTED = 20;

function nearMissList(numbers: NiceScanResult["numbers"], base: number): HTMLElement {
  const list = create("ul", { class: "near-misses" });
  const bestFirst = [...numbers].sort((a, b) => b.num_uniques - a.num_uniques);
  for (const { number, num_uniques } of bestFirst.slice(0, MOST_LISTED)) {
    list.append(create("li", {}, `${groupDigits(number)} uses ${num_uniques} of ${base} digits`));
  }
  if (numbers.length > MOST_LISTED)
    list.append(create("li", { class: "aside" }, `and ${numbers.length - MOST_LISTED} more`));
  return list;
}

export async function scanRange(signal: AbortSignal): Promise<HTMLElement[]> {
  const base = byId("scan-base", HTMLInputElement).valueAsNumber;
  const found = await scan({
    workload: "nice",
    mode: readMode(),
    base,
    start: byId("scan-start", HTMLInputElement).value,
    size: byId("scan-size", HTMLInputElement).value,
    signal,
    ...readDeviceOptions(),
  });
  const { numbers } = found;
  if (!("bins" in found)) {
    const verdict = numbers.length === 0 ? "No number in this range is nice." : "Nice in this range:";
    return [create("p", { class: "caption" }, verdict), nearMissList(numbers, base)];
  }
  const chart = create("div", { class: "histogram" });
  new Histogram(chart).show({ base, bins: found.bins });
  return [chart, nearMissList(numbers, base)];
}
