// The device does one thing at a time; this locks the controls to match.
import { byId } from "./dom";

export type Activity = "none" | "contributing" | "tool";

const start = byId("start", HTMLButtonElement);
const stop = byId("stop", HTMLButtonElement);
const lockable = ["workloads", "settings", "device-settings", "tool-controls"].map((id) =>
  byId(id, HTMLFieldSetElement),
);

let current: Activity = "none";
let isBusy = true;
let isStartHeld = false;

/** Keeps Start disabled even while the device is free. */
export function holdStart(isHeld: boolean): void {
  isStartHeld = isHeld;
  start.disabled = isBusy || isStartHeld;
}

export function currentActivity(): Activity {
  return current;
}

export function setActivity(activity: Activity): void {
  current = activity;
  const focused = document.activeElement;
  isBusy = activity !== "none";
  for (const fieldset of lockable) fieldset.disabled = isBusy;
  start.disabled = isBusy || isStartHeld;
  stop.disabled = !isBusy;

  // A disabled control drops the keyboard's place, so hand it to the button that now applies.
  // A page that opens on a run must not, or the space bar would stop the run in place of scrolling.
  if (activity === "contributing" && focused?.matches(":disabled")) stop.focus({ preventScroll: true });
  else if (focused === stop) start.focus({ preventScroll: true });
}
