// The choice between the two searches, and which parts of the markup are shown for it.
import type { NiceMode } from "lendwatt";
import { byId } from "../../page/dom";
import { MODES } from "../generated/constants";

export const modeMenu = byId("mode", HTMLSelectElement);

export function readMode(): NiceMode {
  return MODES.find((mode) => mode === modeMenu.value) ?? "detailed";
}

export function showMarkupOfMode(): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-mode]")) {
    element.hidden = element.dataset.mode !== readMode();
  }
}
