// The readouts that belong to the nice numbers search.
import type { Status } from "lendwatt";
import { byId, setText } from "../dom";
import { showBest } from "./best-view";
import { showField } from "./field-view";
import { Histogram } from "./histogram";

const histogram = new Histogram(byId("histogram", HTMLElement));
const accepted = byId("accepted", HTMLElement);
const unsent = byId("unsent", HTMLElement);

export function showNiceIntroduction(): void {
  showBest(null);
  showField(null);
  histogram.show(null);
}

export function showNiceStatus(status: Status): void {
  showBest(status.best);
  showField(status.field);
  histogram.show(status.histogram);
  setText(unsent, status.unsent > 0 ? `+${status.unsent} on the way` : "");
}

export function showAccepted(count: number): void {
  setText(accepted, String(count));
}
