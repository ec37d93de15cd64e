// The parts of a status that every workload has.
import type { State, Status } from "lendwatt";
import { byId, create, setText } from "./dom";

const STATE_NAMES: Record<State, string> = {
  idle: "Idle",
  starting: "Starting",
  checking: "Checking the device",
  searching: "Searching",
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

function showNotices(texts: string[]): void {
  const shown = notices.children;
  if (shown.length === texts.length && texts.every((text, i) => shown[i]?.textContent === text)) return;
  notices.replaceChildren(...texts.map((text) => create("li", "", text)));
}

export function showStatus(status: Status): void {
  if (state.dataset.state !== status.state) state.dataset.state = status.state;
  setText(state, STATE_NAMES[status.state]);
  setText(message, status.message);
  setText(device, status.device?.device ?? "–");
  setText(kernel, status.device?.kernel ?? "–");
  showNotices(status.notices);
}

/** Empty text clears the error. */
export function showError(text: string): void {
  error.textContent = text;
  if (text) error.scrollIntoView({ block: "nearest" });
}
