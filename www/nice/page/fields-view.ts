// The finished fields: accepted, still to be sent, and refused.
import type { ContributorOptions, NiceStatus, UnsentResults } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { groupDigits } from "../../page/format";

/** How a host counts them. */
export interface FieldCounter {
  showStatus(status: NiceStatus): void;
  /** The user has chosen another mode or server. */
  reset(): void;
  /** A run that had these options has had a field accepted. */
  countAccepted?(options: ContributorOptions<"nice">): void;
  /** Keeps the counts fresh between runs, until `left` aborts. */
  follow?(left: AbortSignal): void;
}

export const NONE_UNSENT: UnsentResults = { unsent: 0, refused: 0 };

const accepted = byId("accepted", HTMLElement);
const unsent = byId("unsent", HTMLElement);

export function showAccepted(fields: number): void {
  setText(accepted, groupDigits(String(fields)));
}

export function showUnsent(results: UnsentResults, fate: "on the way" | "kept for the next Start"): void {
  const parts = [];
  if (results.unsent > 0) parts.push(`+${groupDigits(String(results.unsent))} ${fate}`);
  if (results.refused > 0) parts.push(`${groupDigits(String(results.refused))} refused, and kept`);
  setText(unsent, parts.join("; "));
}
