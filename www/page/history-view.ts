// The work of each of the last days, as bars.
import type { Totals } from "lendwatt";
import { DAYS_KEPT } from "../generated/constants";
import { byId, create, setText } from "./dom";
import { counted, groupDigits, spokenCount } from "./format";

const chart = byId("history", HTMLElement);
const caption = byId("history-caption", HTMLElement);

/** Local dates such as `2027-01-31`, ending with today's. */
export function recentDays(): string[] {
  const now = new Date();
  const day = (age: number): Date =>
    new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - age));
  return Array.from({ length: DAYS_KEPT }, (_, index) =>
    day(DAYS_KEPT - 1 - index)
      .toISOString()
      .slice(0, 10),
  );
}

export function showHistory(totals: Record<string, Totals | undefined>): void {
  const days = recentDays().map((date) => ({
    date,
    searched: Number(totals[date]?.searched ?? 0),
    accepted: totals[date]?.accepted ?? 0,
  }));
  const best = days.reduce((best, day) => (day.searched >= best.searched ? day : best));
  const bars = days.map(({ date, searched, accepted }) => {
    const title = `${date}: ${spokenCount(searched)}, with ${groupDigits(String(accepted))} accepted`;
    const bar = create("i", { title });
    // A day with any work at all can be seen.
    bar.style.setProperty(
      "--height",
      searched > 0 ? `max(2px, ${(100 * searched) / best.searched}%)` : "0px",
    );
    return bar;
  });
  chart.replaceChildren(...bars);
  const worked = counted(days.filter(({ searched }) => searched > 0).length, "day");
  setText(
    caption,
    best.searched > 0
      ? `Work on ${worked} of the last ${DAYS_KEPT}. The most was ${spokenCount(best.searched)}, on ${best.date}.`
      : `The work of each of the last ${DAYS_KEPT} days is drawn here.`,
  );
}
