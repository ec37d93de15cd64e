// The scan of a run of nonces.
import { scan } from "lendwatt";
import { byId, create } from "../../page/dom";
import { counted, groupDigits } from "../../page/format";
import { longList } from "../../page/long-list";
import { framedScan, readToolOptions } from "../../page/tools/progress";
import { refuseByLabel } from "../../page/tools/scan-refusal";

/** Most of the 128 digits are usually leading zeros. */
const short = (nonce: string): string => `0x${BigInt(`0x${nonce}`).toString(16)}`;

function describe({ header, nonce = "0", count = "", difficulty = "" }: Record<string, string>): string {
  return `Scanned ${counted(count, "nonce")} from ${short(nonce)}, at difficulty ${groupDigits(difficulty)}, for the header ${header}.`;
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
    ...readToolOptions(),
  }).catch(refuseByLabel);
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
  return framedScan(describe, { hits }, summary, longList("hits", hits, short));
}
