// The readouts that belong to the nice numbers search.
import type { BestFind, NiceStatus } from "lendwatt";
import { byId, setText } from "../dom";
import { announceIfNice } from "./announcement";
import { showBest } from "./best-view";
import { showField } from "./field-view";
import { Histogram } from "./histogram";
import { noteFinds } from "./kept-finds";
import { nearMissCutoff } from "./near-miss";

const histogram = new Histogram(byId("histogram", HTMLElement));
const accepted = byId("accepted", HTMLElement);
const unsent = byId("unsent", HTMLElement);

/** Over the page's life: a stopped contributor may still be delivering fields. */
let acceptedFields = 0;

// Until the first run, the panels explain themselves.
showBest(null);
showField(null);
histogram.show(null);

/** At once, for its field may take hours more, or never be accepted. */
function noteBest({ base, number, num_uniques }: BestFind): void {
  const find = { base, number, num_uniques };
  announceIfNice(find);
  if (num_uniques > nearMissCutoff(base)) noteFinds([find]);
}

export function showNiceStatus(status: NiceStatus): void {
  if (status.best) noteBest(status.best);
  showBest(status.best);
  showField(status.field);
  histogram.show(status.histogram);
  setText(unsent, status.unsent > 0 ? `+${status.unsent} on the way` : "");
}

export function countAcceptedField(): void {
  acceptedFields += 1;
  setText(accepted, String(acceptedFields));
}
