// The best find, digit by digit. Until there is one, 69 shows what is sought.
import type { NiceStatus } from "lendwatt";
import { byId, create } from "../../page/dom";
import { groupDigits } from "../../page/format";
import { nearMissCutoff } from "./near-miss";

export type BestFind = NonNullable<NiceStatus["best"]>;
type TileKind = "square" | "cube" | "repeat" | "missing";

const EXAMPLE: BestFind = {
  number: "69",
  num_uniques: 10,
  base: 10,
  square: [4, 7, 6, 1],
  cube: [3, 2, 8, 5, 0, 9],
};
const EXAMPLE_CAPTION =
  "A number is nice when its square and cube together use every digit exactly once. " +
  "Only 69 is known, in any base, and the detailed search has reached base 50.";

const card = byId("best", HTMLElement);
const title = byId("best-title", HTMLElement);
const tag = byId("best-tag", HTMLElement);
const number = byId("best-number", HTMLElement);
const score = byId("best-score", HTMLElement);
const square = byId("best-square", HTMLElement);
const cube = byId("best-cube", HTMLElement);
const summaryTitle = byId("best-summary-title", HTMLElement);
const summary = byId("best-summary", HTMLElement);
const caption = byId("best-caption", HTMLElement);

let shownKey = "";

function tile(digit: number, kind: TileKind): HTMLElement {
  const element = create("span", { class: `tile ${kind}` }, String(digit));
  // Also keeps neighbouring digits apart for a screen reader.
  element.append(create("span", { class: "unseen" }, kind === "repeat" ? " again, " : ", "));
  return element;
}

function drawDigits(find: BestFind): void {
  const everyDigit = Array.from({ length: find.base }, (_, digit) => digit);
  const unused = new Set(everyDigit);
  // Only later uses are marked, so that each marked tile accounts for one missing digit.
  const use = (digit: number, kind: TileKind): HTMLElement =>
    tile(digit, unused.delete(digit) ? kind : "repeat");
  square.replaceChildren(...find.square.map((digit) => use(digit, "square")));
  cube.replaceChildren(...find.cube.map((digit) => use(digit, "cube")));

  if (unused.size > 0) {
    summaryTitle.textContent = "Missing";
    summary.replaceChildren(...Array.from(unused, (digit) => tile(digit, "missing")));
  } else {
    summaryTitle.textContent = "In order";
    summary.replaceChildren(
      ...everyDigit.map((digit) => tile(digit, find.square.includes(digit) ? "square" : "cube")),
    );
  }
}

function verdict({ num_uniques, base }: BestFind): string {
  if (num_uniques === base) return "Nice number";
  return num_uniques > nearMissCutoff(base) ? "Near miss" : "";
}

function findCaption({ num_uniques, base }: BestFind): string {
  const tiles = `Each tile is one digit, from 0 to ${base - 1}.`;
  if (num_uniques === base) return `${tiles} Every one appears exactly once.`;
  return `${tiles} Hollow red tiles repeat an earlier digit; a nice number has none.`;
}

export function showBest(best: BestFind | null): void {
  const key = best ? `${best.base}:${best.number}` : "example";
  if (key === shownKey) return;
  shownKey = key;

  const find = best ?? EXAMPLE;
  card.classList.toggle("few-digits", find.base <= 10);
  title.textContent = best ? "Your best find" : "What we are looking for";
  tag.textContent = best ? verdict(best) : "Example";
  number.textContent = groupDigits(find.number);
  const share = find.num_uniques === find.base ? "all" : `${find.num_uniques} of the`;
  score.textContent = `uses ${share} ${find.base} digits in base ${find.base}`;
  caption.textContent = best ? findCaption(best) : EXAMPLE_CAPTION;
  drawDigits(find);
}
