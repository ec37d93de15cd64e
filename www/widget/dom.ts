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

/** Leaves unchanged text alone, which a screen reader would announce again. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** A server's address, as a visitor would know it. */
export function placeName(address: string): string {
  const typed = address.trim();
  if (typed.toLowerCase() === "public") return "nicenumbers.net";
  const absolute =
    /^[./]/.test(typed) && URL.canParse(typed, location.href) ? new URL(typed, location.href).href : typed;
  return absolute.replace(/^https?:\/\/|\/+$/gi, "");
}
