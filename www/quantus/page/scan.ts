// The scan of a run of nonces.
import { scan } from "lendwatt";
import { byId, create } from "../../page/dom";
import { groupDigits } from "../../page/format";
import { readDeviceOptions } from "../../page/settings";

/** At a low difficulty nearly every nonce is a hit. */
const MOST_LISTED = 50;

function hitList(hits: string[]): HTMLElement {
  const list = create("ul", { class: "hits" });
  for (const nonce of hits.slice(0, MOST_LISTED)) {
    // Most of the 128 digits are usually leading zeros.
    list.append(create("li", {}, `0x${BigInt(`0x${nonce}`).toString(16)}`));
  }
  if (hits.length > MOST_LISTED)
    list.append(create("li", { class: "aside" }, `and ${hits.length - MOST_LISTED} more`));
  return list;
}

export async function scanNonces(signal: AbortSignal): Promise<HTMLElement[]> {
  const field = (name: string): string => byId(`scan-${name}`, HTMLInputElement).value.trim();
  const { hits } = await scan({
    workload: "quantus",
    header: field("header"),
    nonce: field("nonce"),
    count: field("count"),
    difficulty: field("difficulty"),
    signal,
    ...readDeviceOptions(),
  });
  const summary = create(
    "p",
    {},
    create("span", { class: "figure" }, groupDigits(String(hits.length))),
    " ",
    create(
      "span",
      { class: "aside" },
      `${hits.length === 1 ? "nonce has" : "nonces have"} a hash below the target`,
    ),
  );
  return [summary, hitList(hits)];
}
