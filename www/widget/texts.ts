/** The widget's words. The attribute `text-NAME` replaces one. */

import type { Status } from "../package";
import type { WidgetWorkload } from "./workload";

const COMMON = {
  start: "Start",
  stop: "Stop",
  retry: "Try again",
  "try-now": "Try now",
  intensity: "Intensity",
  battery: "Pause on battery",
  idle: "Nothing runs until you press Start.",
};

const LABELS = ["title", "about", "destination", "rate", "work", "accepted"] as const;
/** Unless replaced, these are the engine's own sentences. */
const STATES = ["starting", "checking", "searching", "waiting", "paused", "finishing", "stopped"] as const;

type TextName = keyof typeof COMMON | (typeof LABELS)[number] | Status["state"];
export type Texts = Partial<Record<TextName, string>>;

export const TEXT_ATTRIBUTES: string[] = [...Object.keys(COMMON), ...LABELS, ...STATES].map(
  (name) => `text-${name}`,
);

/** A blank replacement is ignored, so that no button loses its name. */
export function readTexts(element: Element, workload: WidgetWorkload | undefined): Texts {
  const replaced = TEXT_ATTRIBUTES.map((name) => [
    name.slice("text-".length),
    element.getAttribute(name)?.trim(),
  ]);
  return { ...COMMON, ...workload?.texts, ...Object.fromEntries(replaced.filter(([, text]) => text)) };
}
