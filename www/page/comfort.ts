// The controls that may be changed in the middle of a run.
import type { Comfort } from "lendwatt";
import { isApp } from "../app/api";
import { type Battery, findBattery } from "../shared/battery";
import { byId, setText } from "./dom";

const MOST_THREADS = 256;
const cores = Math.min(navigator.hardwareConcurrency || 1, MOST_THREADS);

const intensity = byId("intensity", HTMLInputElement);
const threads = byId("threads", HTMLInputElement);
const pauseOnBattery = byId("pause-on-battery", HTMLInputElement);
const pauseWhenHidden = byId("pause-when-hidden", HTMLInputElement);
const keepAwake = byId("keep-awake", HTMLInputElement);

export function readComfort(): Comfort & { threads: number } {
  return {
    intensity: intensity.valueAsNumber,
    threads: threads.valueAsNumber,
    pauseOnBattery: pauseOnBattery.checked,
    pauseWhenHidden: pauseWhenHidden.checked,
    keepAwake: keepAwake.checked,
  };
}

export function watchComfort(watcher: (comfort: Comfort) => void): void {
  for (const control of [intensity, threads, pauseOnBattery, pauseWhenHidden, keepAwake]) {
    control.addEventListener("input", () => watcher(readComfort()));
  }
}

function label(slider: HTMLInputElement, text: string): void {
  setText(byId(`${slider.id}-value`, HTMLElement), text);
  slider.ariaValueText = text;
}

export function labelSliders(): void {
  label(intensity, `${intensity.value}%`);
  label(threads, threads.value === "0" ? "Automatic" : `${threads.value} of ${cores}`);
}

function offerIf(isPossible: boolean, checkbox: HTMLInputElement): void {
  checkbox.disabled = !isPossible;
  byId(`${checkbox.id}-missing`, HTMLElement).hidden = isPossible;
}

/** A phone is nearly always on battery, and its owner should not have to search the options for the cure. */
function offerRunningOn(battery: Battery): void {
  const button = byId("use-battery", HTMLButtonElement);
  const refresh = (): void => {
    button.hidden = battery.charging || !pauseOnBattery.checked;
  };
  battery.addEventListener("chargingchange", refresh);
  watchComfort(refresh);
  refresh();
  button.addEventListener("click", () => {
    // This button is about to disappear.
    byId("stop", HTMLButtonElement).focus();
    pauseOnBattery.click();
  });
}

export function setUpComfort(): void {
  threads.max = String(cores);
  watchComfort(labelSliders);
  if (isApp) {
    [threads.min, threads.defaultValue] = ["0", "0"];
    return;
  }
  threads.value = String(Math.max(1, cores - 1));
  void findBattery().then((battery) => {
    offerIf(battery !== undefined, pauseOnBattery);
    if (battery) offerRunningOn(battery);
  });
  offerIf("wakeLock" in navigator, keepAwake);
}
