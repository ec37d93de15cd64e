// The choice of where results go.
import { isPublic, placeName } from "../shared/address";
import { byId } from "./dom";

/** `isSettled` is false while a URL is still being typed. The destination may be the same as before. */
type Watcher = (isSettled: boolean) => void;

export const PUBLIC_SEARCH = "public";
/** Stands for the server that a run starts for itself, which has no address. */
export const BUILT_IN_SERVER = "built-in:";

const toLocal = byId("to-local", HTMLInputElement);
const toPublic = byId("to-public", HTMLInputElement);
const toOther = byId("to-other", HTMLInputElement);
const choices = [toLocal, toPublic, toOther];
const serverUrl = byId("server-url", HTMLInputElement);
const localNote = byId("local-note", HTMLElement);
const watchers = new Set<Watcher>();

let localServer: string = BUILT_IN_SERVER;

/** Brings the note and the watchers up to date with the form. */
export function refreshDestination(isSettled: boolean = true): void {
  localNote.hidden = placeName(peekDestination() ?? "") !== placeName(localServer);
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

/** Null chooses the local server. */
export function setDestination(server: string | null): void {
  if (server === null) {
    choose(toLocal);
  } else if (isPublic(server)) {
    choose(toPublic);
  } else {
    serverUrl.value = server;
    choose(toOther);
  }
}

/** Leaves the choice to the user. */
export function clearDestination(): void {
  for (const choice of choices) choice.checked = false;
  refreshDestination();
}

/** One of the choices is ticked, though its URL may be blank. */
export function hasDestination(): boolean {
  return choices.some(({ checked }) => checked);
}

/** The `server` option for the package, or null while nothing is chosen or the URL is blank. */
export function peekDestination(): string | null {
  if (toLocal.checked) return localServer;
  if (toPublic.checked) return PUBLIC_SEARCH;
  return (toOther.checked && serverUrl.value.trim()) || null;
}

export function readDestination(): string {
  const server = peekDestination();
  if (server === null) throw new Error("Enter the server’s URL, or choose another destination.");
  return server;
}

export function setUpDestination(local: URL | null): void {
  localServer = local?.href ?? BUILT_IN_SERVER;
  const settle = (): void => refreshDestination();
  byId("local-host", HTMLElement).textContent = local?.host ?? "";
  for (const choice of choices) choice.addEventListener("change", settle);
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
