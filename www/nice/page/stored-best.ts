// The best find in this browser's storage. Most are no near miss, so the engine does not keep them.
import type { Find } from "lendwatt";
import { beats, withDigits } from "./best";

/** The name carries the format's version. */
const KEY = "lendwatt-best-1";

export function storedBest(): Find | null {
  try {
    return withDigits(JSON.parse(localStorage.getItem(KEY) ?? ""));
  } catch {
    return null;
  }
}

export function storeBest(find: Find): void {
  // Another tab may have done better.
  if (!beats(find, storedBest())) return;
  try {
    localStorage.setItem(KEY, JSON.stringify({ number: find.number, base: find.base }));
  } catch {
    // It then lasts for this visit, as the card of totals says.
  }
}
