// The choice between the two searches, and which parts of the markup are shown for it.
import type { NiceMode } from "lendwatt";
import { byId } from "../../page/dom";

/** Only the app's menu has it. */
export const AUTO = "auto";

export const modeMenu = byId("mode", HTMLSelectElement);

let modeOfAuto: NiceMode = "detailed";

export const isAuto = (): boolean => modeMenu.value === AUTO;

/** The app may be set to a mode that the menu lacks, such as `midout`. Each of those is a nice-only search. */
export function readMode(): NiceMode {
  if (isAuto()) return modeOfAuto;
  return modeMenu.value === "detailed" ? "detailed" : "niceonly";
}

/** The page then changes as if that search had been chosen. */
export function setModeOfAuto(mode: NiceMode): void {
  const before = readMode();
  modeOfAuto = mode;
  if (readMode() !== before) modeMenu.dispatchEvent(new Event("change"));
}

export function showMarkupOfMode(): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-mode]")) {
    const { mode, inAuto } = element.dataset;
    element.hidden = isAuto() && inAuto ? inAuto === "hidden" : mode !== readMode();
  }
}
