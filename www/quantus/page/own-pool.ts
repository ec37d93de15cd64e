// In the app: the user's own pools and login. The program keeps each saved password with its own pool.
import type { Changes, Field, Table } from "../../app/field";
import { byId } from "../../page/dom";
import { type Source, showPayees } from "./payees-view";

const url = byId("pool-url", HTMLInputElement);
const user = byId("pool-user", HTMLInputElement);
const password = byId("pool-password", HTMLInputElement);
const practiceChoice = byId("practice-choice", HTMLElement);

/** As the program gives it. */
interface Saved {
  url?: string[];
  user?: string[];
  practice?: boolean;
  sources?: Source[];
}

let saved: Saved = {};

/** Null if the box is blank. */
function itemsOf({ value }: HTMLInputElement): string[] | null {
  const items = value.split(",").map((item) => item.trim());
  return items.some(Boolean) ? items.filter(Boolean) : null;
}

function isAsSaved(box: HTMLInputElement, items: string[] = []): boolean {
  return (itemsOf(box) ?? []).join() === items.join();
}

function showHints(): void {
  const sources = saved.sources ?? [];
  const isSaved = isAsSaved(url, saved.url) && isAsSaved(user, saved.user);
  showPayees(isSaved ? sources : null, saved.practice ?? false);
  practiceChoice.hidden = itemsOf(url) !== null || sources.length > 0;

  const firstPool = sources.find(({ kind }) => kind === "pool");
  const isFirstAsSaved = itemsOf(url)?.[0] === saved.url?.[0];
  password.placeholder = firstPool?.hasPassword && isFirstAsSaved ? "saved" : "if needed";
}

function show(table: Table): void {
  saved = table;
  url.value = saved.url?.join(", ") ?? "";
  user.value = saved.user?.join(", ") ?? "";
  password.value = "";
  showHints();
}

function read(): Changes {
  const changes: Changes = { url: itemsOf(url) };
  // Left out, each pool keeps the login that the file gives it.
  if (!isAsSaved(user, saved.user)) changes.user = itemsOf(user);
  if (password.value) changes.password = password.value;
  return changes;
}

export function ownPoolField(): Field {
  for (const box of [url, user]) box.addEventListener("input", showHints);
  return { workload: "quantus", controls: { url, user, password }, show, read };
}
