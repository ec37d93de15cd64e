// The choice of where results go.
import { byId } from "./dom";

const PUBLIC_SEARCH = "public";
const thisServer = new URL(".", location.href);

const toLocal = byId("to-local", HTMLInputElement);
const toPublic = byId("to-public", HTMLInputElement);
const toOther = byId("to-other", HTMLInputElement);
const serverUrl = byId("server-url", HTMLInputElement);
const localNote = byId("local-note", HTMLElement);

/** Loose about the scheme and the last slash, as the package is. */
function isThisServer(url: string): boolean {
  const bare = (text: string): string => text.trim().replace(/^https?:\/\/|\/+$/gi, "");
  return bare(url) === bare(thisServer.href);
}

function showLocalNote(): void {
  localNote.hidden = !(toLocal.checked || (toOther.checked && isThisServer(serverUrl.value)));
}

function choose(choice: HTMLInputElement): void {
  choice.checked = true;
  showLocalNote();
}

export function setDestination(server: string): void {
  if (server.trim() === PUBLIC_SEARCH) {
    choose(toPublic);
  } else {
    serverUrl.value = server;
    choose(toOther);
  }
}

/** The `server` option for the package. */
export function readDestination(): string {
  if (toLocal.checked) return thisServer.href;
  if (toPublic.checked) return PUBLIC_SEARCH;
  if (serverUrl.value.trim() === "")
    throw new Error("Enter the server’s URL, or choose another destination.");
  return serverUrl.value;
}

export function setUpDestination(): void {
  byId("local-host", HTMLElement).textContent = thisServer.host;
  for (const choice of [toLocal, toPublic, toOther]) choice.addEventListener("change", showLocalNote);
  // Not on focus: tabbing past the field must not change the destination.
  for (const type of ["click", "input"]) serverUrl.addEventListener(type, () => choose(toOther));
  byId("use-public", HTMLButtonElement).addEventListener("click", () => {
    choose(toPublic);
    // The pressed button has just disappeared with its note.
    toPublic.focus();
  });
  // A browser may restore the form's choices after the script has run.
  addEventListener("pageshow", showLocalNote);
}
