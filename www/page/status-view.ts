// The parts of a status that every workload has.
import type { Status } from "lendwatt";
import { byId, setItems, setText } from "./dom";
import { groupNumbers } from "./format";

type Overview = Pick<Status, "state" | "message" | "notices" | "device" | "canTryNow">;

const STATE_NAMES: Record<Exclude<Status["state"], "searching">, string> = {
  idle: "Idle",
  starting: "Starting",
  checking: "Checking the device",
  waiting: "Waiting",
  paused: "Paused",
  finishing: "Finishing",
  stopped: "Stopped",
};

const state = byId("state", HTMLElement);
const message = byId("message", HTMLElement);
const notices = byId("notices", HTMLElement);
const tryNow = byId("try-now", HTMLElement);
const error = byId("error", HTMLElement);
const device = byId("device", HTMLElement);
const kernel = byId("kernel", HTMLElement);

const IDLE: Overview = {
  state: "idle",
  message: message.textContent ?? "",
  notices: [],
  device: null,
  canTryNow: false,
};

export function showStatus(status: Overview, activityName: string): void {
  if (state.dataset.state !== status.state) state.dataset.state = status.state;
  setText(state, status.state === "searching" ? activityName : STATE_NAMES[status.state]);
  setText(message, status.message);
  setText(device, status.device?.device ?? "–");
  setText(kernel, status.device?.kernel ?? "–");
  setItems(notices, status.notices.map(groupNumbers));
  tryNow.hidden = !status.canTryNow;
}

export function showToolStatus(activity: string, text: string, state: Status["state"]): void {
  showStatus({ ...IDLE, state, message: text }, activity);
}

export function resetStatus(): void {
  showStatus(IDLE, "");
  showError("");
}

/** Empty text clears the error. */
export function showError(text: string): void {
  error.textContent = groupNumbers(text);
  if (text) error.scrollIntoView({ block: "nearest" });
}

/** For when nothing on the page can work any more. */
export function closePage(why: string): void {
  showToolStatus("", why, "stopped");
  showError("");
  byId("app-note", HTMLElement).hidden = true;
  for (const control of document.querySelectorAll<HTMLInputElement>("main :is(input, select, button)")) {
    control.disabled = true;
  }
}
