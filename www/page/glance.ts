// The rate and the progress beside the buttons, for screens on which the cards are far below.
import type { Status } from "lendwatt";
import { isActive } from "../shared/status";
import { byId, setText } from "./dom";
import type { PageWorkload } from "./workload";

const glance = byId("glance", HTMLElement);
const rate = byId("glance-rate", HTMLElement);
const progress = byId("glance-progress", HTMLElement);

export function showGlance(status: Status, workload: PageWorkload): void {
  const { value, unit } = workload.rateFormat.parts(status.rate);
  setText(rate, `${value} ${unit}`);
  setText(progress, workload.progress(status));
  const wasHidden = glance.hidden;
  glance.hidden = !isActive(status);
  if (wasHidden) glance.scrollIntoView({ block: "nearest" });
}
