// The banner for a nice number. It is what the whole search is for, so it stays until the page is closed.
import type { Find } from "lendwatt";
import { byId, create } from "../../page/dom";
import { groupDigits } from "../../page/format";

const banner = byId("announcement", HTMLElement);
const announced = new Set<string>();

export const isKnown = ({ number, base }: Find): boolean => number === "69" && base === 10;

export function announceIfNice(find: Find): void {
  const { number, base, num_uniques } = find;
  const key = `${base}:${number}`;
  if (num_uniques !== base || announced.has(key)) return;
  announced.add(key);
  const advice = isKnown(find)
    ? "It is the one that was already known."
    : "Only 69 was known before. Write it down, export your finds, and tell the search at nicenumbers.net.";
  const headline = create("p", { class: "figure" }, `You found a nice number: ${groupDigits(number)}`);
  banner.append(
    headline,
    create("p", {}, `Its square and cube use every digit of base ${base} once. ${advice}`),
  );
  banner.scrollIntoView({ block: "nearest" });
  document.title = `★ Nice number found: ${number}`;
}
