import type { ContributorEvents } from "../package/types.js";

/** `<lendwatt-widget>`. It is set up by attributes alone, and passes on its contributor's events. */
export interface WidgetElement extends HTMLElement {
  addEventListener<Type extends keyof ContributorEvents>(
    type: Type,
    listener: (event: ContributorEvents[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener<Type extends keyof HTMLElementEventMap>(
    type: Type,
    listener: (event: HTMLElementEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...parameters: Parameters<HTMLElement["addEventListener"]>): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "lendwatt-widget": WidgetElement;
  }
}
