export { create, setItems, setText } from "../shared/dom";

/** Finds an element that the markup must contain, so that a mismatch fails at load and not on first use. */
export function byId<T extends HTMLElement>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} with the id "${id}".`);
  return element;
}
