/** Says when the page's colours may have changed. */

import { layersOf } from "./backdrop";

const LOOK_EVERY_MS = 250;

/** Angular would redraw on every tick of a timer in its zone, and never count the page as settled. */
function outsideZones<Value>(action: () => Value): Value {
  const { Zone } = globalThis as { Zone?: { root?: { run(action: () => Value): Value } } };
  return Zone?.root ? Zone.root.run(action) : action();
}

/**
 * Calls `look` until `signal` aborts. Most sites switch themes by an attribute, which is followed at once. No event
 * tells of a stylesheet that is disabled or edited, so there is also a timer, which runs while the element is in view.
 */
export function watchTheme(
  element: Element,
  home: typeof globalThis,
  look: () => void,
  signal: AbortSignal,
): void {
  const attributes = new MutationObserver(look);
  for (const layer of layersOf(element)) attributes.observe(layer, { attributes: true });

  let timer: ReturnType<typeof setInterval> | undefined;
  const visibility = new home.IntersectionObserver((changes) => {
    clearInterval(timer);
    if (signal.aborted || !changes.at(-1)?.isIntersecting) return;
    look();
    timer = outsideZones(() => setInterval(look, LOOK_EVERY_MS));
  });
  visibility.observe(element);

  signal.addEventListener("abort", () => {
    attributes.disconnect();
    visibility.disconnect();
    clearInterval(timer);
  });
}
