export { create, setItems, setText } from "../shared/dom";

/** Finds an element that the markup must contain, so that a mismatch fails at load and not on first use. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}".`);
  return element;
}

/** What the form calls a control, without the aside that may follow. */
export function labelOf(control: Element | null): string | undefined {
  const label = (control as HTMLInputElement | null)?.labels?.[0];
  const words = Array.from(label?.childNodes ?? [], (node) => node.textContent?.trim());
  return words.find(Boolean);
}
