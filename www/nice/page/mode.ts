// The choice between the two searches, and which parts of the markup are shown for it.
import type { NiceMode } from "lendwatt";
import { byId } from "../../page/dom";

export const modeMenu = byId("mode", HTMLSelectElement);

/** The app may be set to a mode that the menu lacks, such as `midout`. Each of those is a nice-only search. */
export function readMode(): NiceMode {
  return modeMenu.value === "detailed" ? "detailed" : "niceonly";
}

export function showMarkupOfMode(): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-mode]")) {
    element.hidden = element.dataset.mode !== readMode();
  }
}
