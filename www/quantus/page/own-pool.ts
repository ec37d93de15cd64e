// In the app: the user's own pool and address, and the notice of who is paid.
import type { Changes, Field, Table } from "../../app/field";
import { byId, create } from "../../page/dom";

/** The page has no field for these, and a pool that is typed here takes their place. */
const OTHER_SOURCES = ["stratum", "pool", "node-addr"];
const THEIR_CREDENTIALS = ["auth-token", "auth-token-file", "tls-cert-sha256", "tls-cert-sha256-file"];

const url = byId("pool-url", HTMLInputElement);
const user = byId("pool-user", HTMLInputElement);
const password = byId("pool-password", HTMLInputElement);

/** The pools for which the file's password and other sources were meant. */
let shownUrls = "";
let saved: Table = {};

const itemsOf = ({ value }: HTMLInputElement): string[] =>
  value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
const hasMoved = (): boolean => itemsOf(url).join() !== shownUrls;

function whoIsPaid(): (string | HTMLElement)[] {
  const others = hasMoved() ? [] : OTHER_SOURCES.filter((key) => saved[key]);
  const users = itemsOf(user);
  if (others.length === 0 && itemsOf(url).length === 0)
    return ["With no pool, these are practice jobs, and no one is paid."];
  const paid =
    users.length > 0 ? ["The pool pays ", create("bdi", { class: "payee" }, users.join(" or ")), ". "] : [];
  if (others.length === 0) return paid.length > 0 ? paid : ["Enter the address that the pool should pay."];
  const sources = others.map((key) => `${key} ${saved[key]?.join(", ")}`).join("; ");
  return [...paid, `settings.toml names ${sources}. A node or a relay pays its own operator.`];
}

function showTerms(): void {
  byId("terms-detail", HTMLElement).replaceChildren(...whoIsPaid());
  password.placeholder = saved.password && !hasMoved() ? "saved" : "if needed";
}

function show(table: Table): void {
  saved = table;
  [url.value, user.value, password.value] = [table.url?.join(", ") ?? "", table.user?.join(", ") ?? "", ""];
  shownUrls = itemsOf(url).join();
  showTerms();
}

function read(): Changes {
  const value = (items: string[]): string | string[] | null =>
    items.length > 1 ? items : (items[0] ?? null);
  // One pool's secrets must not reach another.
  const dropped = hasMoved() ? [...OTHER_SOURCES, ...THEIR_CREDENTIALS, "password"] : [];
  return {
    ...Object.fromEntries(dropped.map((key) => [key, null])),
    url: value(itemsOf(url)),
    user: value(itemsOf(user)),
    ...(password.value && { password: password.value }),
  };
}

export function ownPoolField(): Field {
  for (const field of [url, user]) field.addEventListener("input", showTerms);
  return { workload: "quantus", controls: { url, user, password }, show, read };
}
