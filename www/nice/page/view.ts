// The readouts that belong to the nice numbers search.
import type { NiceStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { spokenCount } from "../../page/format";
import { announceIfNice } from "./announcement";
import { offerBest } from "./best";
import { showField } from "./field-view";
import { Histogram } from "./histogram";
import { noteFinds } from "./kept-finds";
import { nearMissCutoff } from "./near-miss";
import { showOdds } from "./odds-view";

const histogram = new Histogram(byId("histogram", HTMLElement));
const covered = byId("covered", HTMLElement);

/** Until a run, the panels explain themselves. */
export function resetNiceView(): void {
  showField(null);
  showOdds(null);
  histogram.show(null);
  setText(covered, "0");
}

resetNiceView();

/** At once, for their field may take hours more, or never be accepted. */
function showFinds({ nice, best }: NiceStatus): void {
  for (const find of nice) announceIfNice(find);
  noteFinds(best && best.num_uniques > nearMissCutoff(best.base) ? [best, ...nice] : nice);
}

export function showNiceStatus(status: NiceStatus): void {
  showFinds(status);
  if (status.best) offerBest(status.best);
  showField(status.field);
  // The field that checks the device is of another base than the work.
  if (status.field && status.state === "searching") showOdds(status.field);
  histogram.show(status.histogram);
  setText(covered, spokenCount(status.searched));
}
