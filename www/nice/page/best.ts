// The visitor's best find, over all visits. Most are no near miss, so the engine does not keep them.
import type { Find } from "lendwatt";
import { type BestFind, showBest } from "./best-view";

/** The name carries the format's version. */
const KEY = "lendwatt-best-1";

let best: BestFind | null = null;

function digits(value: bigint, base: bigint): number[] {
  return value === 0n ? [] : [...digits(value / base, base), Number(value % base)];
}

/** The digits are worked out afresh, so a spoilt record cannot show a false find. */
function withDigits({ number, base }: Pick<Find, "number" | "base">): BestFind {
  const [square = [], cube = []] = [2n, 3n].map((power) => digits(BigInt(number) ** power, BigInt(base)));
  return { number, base, square, cube, num_uniques: new Set([...square, ...cube]).size };
}

function stored(): BestFind | null {
  try {
    return withDigits(JSON.parse(localStorage.getItem(KEY) ?? ""));
  } catch {
    return null;
  }
}

const beats = (find: Find, other: Find | null): boolean =>
  !other || find.num_uniques / find.base > other.num_uniques / other.base;

export function offerBest(find: Find): void {
  if (!beats(find, best)) return;
  best = withDigits(find);
  showBest(best);
  try {
    // Another tab may have done better.
    if (beats(best, stored()))
      localStorage.setItem(KEY, JSON.stringify({ number: best.number, base: best.base }));
  } catch {
    // It then lasts for this visit, as the card of totals says.
  }
}

best = stored();
showBest(best);
