// The choice between the two searches, and which parts of the markup are shown for it.
import type { NiceMode } from "lendwatt";
import { byId } from "../../page/dom";
import type { Link } from "../../page/link";

const MODES: readonly NiceMode[] = ["detailed", "niceonly"];
export const modeMenu = byId("mode", HTMLSelectElement);

export function readMode(): NiceMode {
  return MODES.find((mode) => mode === modeMenu.value) ?? "detailed";
}

export function fillModeFromLink(link: Link): void {
  modeMenu.value = link.choice("mode", [...MODES, "nice-only"])?.replace("-", "") ?? modeMenu.value;
}

export function showMarkupOfMode(): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-mode]")) {
    element.hidden = element.dataset.mode !== readMode();
  }
}
