// The controls that may be changed in the middle of a run.
import type { Comfort } from "lendwatt";
import { THREADS } from "../generated/constants";
import { byId, setText } from "./dom";

export const CORES: number = Math.min(navigator.hardwareConcurrency || 1, THREADS.most);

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
  label(threads, threads.value === "0" ? "Automatic" : `${threads.value} of ${CORES}`);
}

export function setUpComfort(): void {
  threads.max = String(CORES);
  watchComfort(labelSliders);
}
