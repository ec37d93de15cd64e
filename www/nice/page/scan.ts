// The scan of a range of numbers.
import { type NiceScanResult, scan } from "lendwatt";
import { byId, create } from "../../page/dom";
import { counted, groupDigits } from "../../page/format";
import { longList } from "../../page/long-list";
import { framedScan, readToolOptions } from "../../page/tools/progress";
import { refuseByLabel } from "../../page/tools/scan-refusal";
import { Histogram } from "./histogram";
import { readMode } from "./mode";

function nearMissList(numbers: NiceScanResult["numbers"], base: number): HTMLElement {
  const bestFirst = [...numbers].sort((a, b) => b.num_uniques - a.num_uniques);
  return longList(
    "near-misses",
    bestFirst,
    ({ number, num_uniques }) =>
      `${groupDigits(number)} uses ${num_uniques} of ${base} digits${num_uniques === base ? ": it is nice" : ""}`,
  );
}

function describe({ base, start = "", size = "" }: Record<string, string>): string {
  return `Scanned ${counted(size, "number")} from ${groupDigits(start)}, in base\u00a0${base}.`;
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
    ...readToolOptions(),
  }).catch(refuseByLabel);
  const { numbers } = found;
  if (!("bins" in found)) {
    const verdict = numbers.length === 0 ? "No number in this range is nice." : "Nice in this range:";
    return framedScan(
      describe,
      found,
      create("p", { class: "caption" }, verdict),
      nearMissList(numbers, base),
    );
  }
  const chart = create("div", { class: "histogram" });
  new Histogram(chart).show({ base, bins: found.bins });
  return framedScan(describe, found, chart, nearMissList(numbers, base));
}
