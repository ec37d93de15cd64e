// The device does one thing at a time; this locks the controls to match.
import { byId } from "./dom";

export type Activity = "none" | "contributing" | "tool";

const start = byId("start", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
const lockable = ["settings", "device-settings", "tool-controls"].map((id) => byId(id, HTMLFieldSetElement));

export function setActivity(activity: Activity): void {
  const focused = document.activeElement;
  const busy = activity !== "none";
  for (const fieldset of lockable) fieldset.disabled = busy;
  start.disabled = busy;
  stop.disabled = !busy;

  // A disabled control drops the keyboard's place, so hand it to the button that now applies.
  if (activity === "contributing") stop.focus({ preventScroll: true });
  else if (focused === stop) start.focus({ preventScroll: true });
}
