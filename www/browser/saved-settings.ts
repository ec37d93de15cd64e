// Keeps the visitor's choices for their next visit. Where storage is full or forbidden, they last for this one.
import { peekDestination, setDestination } from "../page/destination";
import { byId } from "../page/dom";
import type { Link } from "./link";

/** The name carries the format's version. */
const KEY = "lendwatt-settings-1";

/** Each `data-saved` control's value under its id, with `workload` and `server`. */
type Settings = Record<string, unknown>;

const controls = document.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[data-saved]");
const unsaved = byId("unsaved", HTMLElement);

const isCheckbox = (control: Element): control is HTMLInputElement => control.matches("[type=checkbox]");

export function loadSettings(): Settings {
  try {
    return { ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return {};
  }
}

export function restoreSettings(saved: Settings, localServer: URL): void {
  for (const control of controls) {
    const value = saved[control.id];
    if (isCheckbox(control)) {
      if (typeof value === "boolean") control.checked = value;
    } else if (typeof value === "string") {
      const before = control.value;
      control.value = value;
      // A menu goes blank on a value that it does not offer.
      if (control.value === "") control.value = before;
    }
  }
  if (typeof saved.server === "string" && saved.server !== localServer.href) setDestination(saved.server);
}

function readSettings(workload: string): Settings {
  const values = Array.from(controls, (it) => [it.id, isCheckbox(it) ? it.checked : it.value]);
  return { ...Object.fromEntries(values), workload, server: peekDestination() };
}

/** Saves only what the visitor changes from now on, so that a link's settings do not outlast its visit. */
export function keepSettings(workload: () => string, link: Link): void {
  let known = readSettings(workload());
  const save = (): void => {
    const now = readSettings(workload());
    const changes = Object.entries(now).filter(([name, value]) => value !== known[name]);
    known = now;
    if (changes.length === 0) return;
    for (const [name] of changes) link.forget(name.replace("allow-software", "allowSoftware"));
    try {
      localStorage.setItem(KEY, JSON.stringify({ ...loadSettings(), ...Object.fromEntries(changes) }));
      unsaved.hidden = true;
    } catch {
      unsaved.hidden = false;
    }
  };
  for (const type of ["input", "change", "click"]) document.addEventListener(type, save);
}
