// Lists that may be too long to draw at once, and the saving of them.
import { create } from "./dom";
import { groupDigits } from "./format";

const FIRST_SHOWN = 20;
const MORE_SHOWN = 1000;

export function longList<Item>(
  className: string,
  items: Item[],
  textOf: (item: Item) => string,
): HTMLElement {
  const list = create("ul", { class: className });
  const more = create("button", { type: "button", class: "link" });
  const extend = (count: number): void => {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + count).map((item) => create("li", {}, textOf(item))));
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${groupDigits(String(left))} left)`;
  };
  more.addEventListener("click", () => extend(MORE_SHOWN));
  extend(FIRST_SHOWN);
  return create("div", { class: "long-list" }, list, more);
}

/** As JSON with numbers in quotes, because a spreadsheet would round a CSV's. */
export function saveJson(name: string, content: unknown): void {
  const file = new Blob([`${JSON.stringify(content, null, 2)}\n`], { type: "application/json" });
  const link = create("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}
