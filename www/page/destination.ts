// The choice of where results go.
import { isApp } from "../app/api";
import { bind, type Table } from "../app/settings";
import { isPublic, placeName } from "../shared/address";
import { byId } from "./dom";

/** `isSettled` is false while a URL is still being typed. The destination may be the same as before. */
type Watcher = (isSettled: boolean) => void;

const PUBLIC_SEARCH = "public";
const thisServer = new URL(".", location.href);

const toLocal = byId("to-local", HTMLInputElement);
const toPublic = byId("to-public", HTMLInputElement);
const toOther = byId("to-other", HTMLInputElement);
const serverUrl = byId("server-url", HTMLInputElement);
const localNote = byId("local-note", HTMLElement);
const watchers = new Set<Watcher>();

/** The markup says which workloads have a public server. */
function isPublicOffered(): boolean {
  return toPublic.closest("[hidden]") === null;
}

/** Brings the note and the watchers up to date with the form. */
export function refreshDestination(isSettled: boolean = true): void {
  // The app then hides the whole choice, and keeps it for the workload that has one.
  const isUnusable = isApp ? peekDestination() === null : toPublic.checked;
  if (isUnusable && !isPublicOffered()) toLocal.checked = true;
  localNote.hidden = placeName(peekDestination() ?? "") !== placeName(thisServer.href);
  for (const watcher of watchers) watcher(isSettled);
}

function choose(choice: HTMLInputElement, isSettled: boolean = true): void {
  choice.checked = true;
  refreshDestination(isSettled);
}

export function watchDestination(watcher: Watcher, until: AbortSignal): void {
  watchers.add(watcher);
  until.addEventListener("abort", () => watchers.delete(watcher));
}

export function setDestination(server: string): void {
  if (isPublic(server) && isPublicOffered()) {
    choose(toPublic);
  } else {
    serverUrl.value = server;
    choose(toOther);
  }
}

/** Takes what `peekDestination` gave on an earlier visit, perhaps for another workload. */
export function restoreDestination(server: string): void {
  if (server !== thisServer.href && (server !== PUBLIC_SEARCH || isPublicOffered())) setDestination(server);
}

/** For the app, whose own server has no address to keep. */
export function bindDestination(workload: string, key: string): void {
  bind({
    workload,
    show(table: Table): void {
      const server = table[key]?.[0]?.trim();
      // The user has yet to type the address.
      if (!server && peekDestination() === null) return;
      if (!server) toLocal.checked = true;
      else if (isPublic(server)) toPublic.checked = true;
      else [toOther.checked, serverUrl.value] = [true, server];
      refreshDestination();
    },
    read: () => ({ [key]: toLocal.checked ? null : peekDestination() }),
  });
}

/** The `server` option for the package, or null while the URL is blank. */
export function peekDestination(): string | null {
  if (toLocal.checked) return thisServer.href;
  if (toPublic.checked) return PUBLIC_SEARCH;
  return serverUrl.value.trim() || null;
}

export function readDestination(): string {
  const server = peekDestination();
  if (server === null) throw new Error("Enter the server’s URL, or choose another destination.");
  return server;
}

export function setUpDestination(): void {
  const settle = (): void => refreshDestination();
  byId("local-host", HTMLElement).textContent = thisServer.host;
  for (const choice of [toLocal, toPublic, toOther]) choice.addEventListener("change", settle);
  // Not on focus: tabbing past the field must not change the destination.
  serverUrl.addEventListener("click", () => choose(toOther, !toOther.checked));
  serverUrl.addEventListener("input", () => choose(toOther, false));
  // Not on change, which is silent when an edit has been undone.
  serverUrl.addEventListener("blur", settle);
  serverUrl.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") settle();
  });
  byId("use-public", HTMLButtonElement).addEventListener("click", () => {
    choose(toPublic);
    // The pressed button has just disappeared with its note.
    toPublic.focus();
  });
  // A browser may restore the form's choices after the script has run.
  addEventListener("pageshow", settle);
}
