// What a running tool is doing, and the settings that it heeds.
import type { Comfort, TaskOptions, TaskStatus } from "lendwatt";
import { readComfort, watchComfort } from "../comfort";
import { readDeviceOptions } from "../device-options";
import { byId, create, setText } from "../dom";
import { progressText } from "../format";
import { saveJson } from "../long-list";
import { showToolStatus } from "../status-view";

const panel = byId("tool-progress", HTMLElement);
const words = byId("tool-status", HTMLElement);
const bar = byId("tool-bar", HTMLProgressElement);

let activity = "";
let range: TaskStatus["range"] = {};
let adjustTask: ((comfort: Comfort) => void) | undefined;

watchComfort((comfort) => adjustTask?.(comfort));

function show({
  waiting,
  progress,
  secondsLeft,
}: Pick<TaskStatus, "waiting" | "progress" | "secondsLeft">): void {
  const text =
    waiting ?? `${activity}: ${progress === null ? "getting ready" : progressText(progress, secondsLeft)}.`;
  setText(words, text);
  if (progress === null) bar.removeAttribute("value");
  else bar.value = progress;
  showToolStatus(activity, text, waiting === null ? "searching" : "paused");
}

/** `name` is such as `Scanning`. */
export function beginProgress(name: string): void {
  activity = name;
  panel.hidden = false;
  show({ waiting: null, progress: null, secondsLeft: null });
  panel.scrollIntoView({ block: "nearest" });
}

export function endProgress(): void {
  panel.hidden = true;
  adjustTask = undefined;
}

export function readToolOptions(): TaskOptions {
  const { intensity, pauseWhenHidden } = readComfort();
  const onStatus: TaskOptions["onStatus"] = (status, adjust) => {
    [range, adjustTask] = [status.range, adjust];
    show(status);
  };
  return { ...readDeviceOptions(), intensity, pauseWhenHidden, onStatus };
}

/** Puts the last scan's range, as it was understood, above its result, and a button that saves both below. */
export function framedScan(
  describe: (range: TaskStatus["range"]) => string,
  found: object,
  ...result: HTMLElement[]
): HTMLElement[] {
  const [whole, save] = [{ range, ...found }, create("button", { type: "button" }, "Save the result")];
  save.addEventListener("click", () => saveJson("lendwatt-scan.json", whole));
  return [
    create("p", { class: "caption scanned" }, describe(range)),
    ...result,
    create("p", { class: "report-actions" }, save),
  ];
}
