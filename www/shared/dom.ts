/** No markup is parsed, so that text stays text, and sites that require Trusted Types can use the widget. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (string | Node)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Listens until `signal` aborts. Under zone.js 0.13, the `signal` option would remove the page's own listeners too. */
export function listen(target: EventTarget, type: string, listener: () => void, signal: AbortSignal): void {
  if (signal.aborted) return;
  target.addEventListener(type, listener);
  signal.addEventListener("abort", () => target.removeEventListener(type, listener));
}

/** Leaves unchanged text alone: rewriting it costs a layout, drops a selection and is announced again. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** As `setText`, with an item for each text. */
export function setItems(list: Element, texts: string[]): void {
  if (list.textContent === texts.join("")) return;
  list.replaceChildren(...texts.map((text) => create("li", {}, text)));
}
