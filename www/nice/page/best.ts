// The user's best find, over all runs.
import type { Find } from "lendwatt";
import { type BestFind, showBest } from "./best-view";

export type NumberInBase = Pick<Find, "number" | "base">;

let best: BestFind | null = null;
let onNewBest: ((best: Find) => void) | undefined;

function digits(value: bigint, base: bigint): number[] {
  return value === 0n ? [] : [...digits(value / base, base), Number(value % base)];
}

/** The digits are worked out afresh, so a spoilt record cannot show a false find. */
export function withDigits({ number, base }: NumberInBase): BestFind {
  const square = digits(BigInt(number) ** 2n, BigInt(base));
  const cube = digits(BigInt(number) ** 3n, BigInt(base));
  return { number, base, square, cube, num_uniques: new Set([...square, ...cube]).size };
}

/** By the share of its base's digits. Of equals the smaller wins, as in a run's status. */
export function beats(find: Find, other: Find | null): boolean {
  if (other === null) return true;
  const lead = find.num_uniques * other.base - other.num_uniques * find.base;
  return lead > 0 || (lead === 0 && BigInt(find.number) < BigInt(other.number));
}

export function watchBest(watcher: (best: Find) => void): void {
  onNewBest = watcher;
}

export function offerBest(find: Find): void {
  if (!beats(find, best)) return;
  best = withDigits(find);
  showBest(best);
  onNewBest?.(best);
}

showBest(null);
