// Reads the form, and fills it in from the page's address.
import type { ContributorOptions, DeviceOptions } from "lendwatt";
import { readDestination, setDestination } from "./destination";
import { byId } from "./dom";
import type { Link } from "./link";
import type { PageWorkload } from "./workload";

const BACKENDS = ["auto", "webgpu", "cpu"] as const;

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

export function readContributorOptions(workload: PageWorkload): ContributorOptions {
  const server = readDestination();
  return { workload: workload.name, server, ...workload.readOptions(server), ...readDeviceOptions() };
}

export function fillFromLink(link: Link): void {
  const server = link.text("server");
  if (server) setDestination(server);

  backend.value = link.choice("backend", BACKENDS) ?? backend.value;

  const software = link.choice("allowSoftware", ["", "1", "true", "0", "false"]);
  if (software !== null) allowSoftware.checked = software !== "0" && software !== "false";

  // A link must not change a setting out of sight.
  if (backend.value !== "auto" || allowSoftware.checked) byId("options", HTMLDetailsElement).open = true;
}
