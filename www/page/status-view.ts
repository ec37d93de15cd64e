// The parts of a status that every workload has.
import type { Overview, State } from "lendwatt";
import { byId, create, setText } from "./dom";

const STATE_NAMES: Record<Exclude<State, "searching">, string> = {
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
const error = byId("error", HTMLElement);
const device = byId("device", HTMLElement);
const kernel = byId("kernel", HTMLElement);

const IDLE: Overview = {
  state: "idle",
  message: message.textContent ?? "",
  notices: [],
  device: null,
  rate: 0,
};

function showNotices(texts: string[]): void {
  const shown = notices.children;
  if (shown.length === texts.length && texts.every((text, i) => shown[i]?.textContent === text)) return;
  notices.replaceChildren(...texts.map((text) => create("li", "", text)));
}

export function showStatus(status: Overview, activityName: string): void {
  if (state.dataset.state !== status.state) state.dataset.state = status.state;
  setText(state, status.state === "searching" ? activityName : STATE_NAMES[status.state]);
  setText(message, status.message);
  setText(device, status.device?.device ?? "–");
  setText(kernel, status.device?.kernel ?? "–");
  showNotices(status.notices);
}

export function resetStatus(): void {
  showStatus(IDLE, "");
  showError("");
}

/** Empty text clears the error. */
export function showError(text: string): void {
  error.textContent = text;
  if (text) error.scrollIntoView({ block: "nearest" });
}
