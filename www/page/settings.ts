// Reads the form, and fills it in from the page's address.
import type { ContributorOptions, DeviceOptions } from "lendwatt";
import { readDestination, setDestination } from "./destination";
import { byId } from "./dom";

const BACKENDS = ["auto", "webgpu", "cpu"] as const;

const username = byId("username", HTMLInputElement);
const backend = byId("backend", HTMLSelectElement);
const threads = byId("threads", HTMLInputElement);
const allowSoftware = byId("allow-software", HTMLInputElement);

export function readDeviceOptions(): DeviceOptions {
  const options: DeviceOptions = {
    backend: BACKENDS.find((name) => name === backend.value) ?? "auto",
    allowSoftware: allowSoftware.checked,
  };
  const count = threads.value.trim();
  if (count === "") return options;
  if (!/^\d+$/.test(count)) throw new Error(`CPU threads must be a whole number, not “${count}”.`);
  return { ...options, threads: Number(count) };
}

export function readContributorOptions(): ContributorOptions {
  return {
    workload: "nice",
    server: readDestination(),
    username: username.value.trim() || "anonymous",
    ...readDeviceOptions(),
  };
}

/** Returns a sentence for each parameter that could not be used. */
export function fillFromQuery(query: URLSearchParams): string[] {
  const complaints: string[] = [];

  function choice(name: string, allowed: readonly string[]): string | null {
    const value = query.get(name)?.trim().toLowerCase();
    if (value === undefined) return null;
    if (allowed.includes(value)) return value;
    const choices = allowed.filter(Boolean).join(", ");
    if (value !== "") complaints.push(`The link’s ${name} “${value}” was ignored. Choices: ${choices}.`);
    return null;
  }

  choice("workload", ["nice"]);

  const server = query.get("server");
  if (server?.trim()) setDestination(server);

  backend.value = choice("backend", BACKENDS) ?? backend.value;

  const software = choice("allowSoftware", ["", "1", "true", "0", "false"]);
  if (software !== null) allowSoftware.checked = software !== "0" && software !== "false";

  // A link must not change a setting out of sight.
  if (backend.value !== "auto" || allowSoftware.checked) byId("options", HTMLDetailsElement).open = true;
  return complaints;
}
