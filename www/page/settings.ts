// Reads the form, and fills it in from the page's address.
import type { ContributorOptions, DeviceOptions } from "lendwatt";
import { readComfort } from "./comfort";
import { readDestination, setDestination } from "./destination";
import { byId } from "./dom";
import type { Link } from "./link";
import type { PageWorkload } from "./workload";

const BACKENDS = ["auto", "webgpu", "cpu"] as const;

const backend = byId("backend", HTMLSelectElement);
const allowSoftware = byId("allow-software", HTMLInputElement);

export function readDeviceOptions(): DeviceOptions {
  return {
    backend: BACKENDS.find((name) => name === backend.value) ?? "auto",
    threads: readComfort().threads,
    allowSoftware: allowSoftware.checked,
  };
}

export function readContributorOptions(workload: PageWorkload): ContributorOptions {
  const server = readDestination();
  return {
    workload: workload.name,
    server,
    ...workload.readOptions(server),
    ...readDeviceOptions(),
    ...readComfort(),
  };
}

export function fillFromLink(link: Link): void {
  const server = link.text("server");
  if (server) setDestination(server);

  const linkedBackend = link.choice("backend", BACKENDS);
  if (linkedBackend !== null) backend.value = linkedBackend;

  const software = link.choice("allowSoftware", ["", "1", "true", "0", "false"]);
  if (software !== null) allowSoftware.checked = software !== "0" && software !== "false";

  // A link must not change a setting out of sight.
  if (linkedBackend !== null || software !== null) byId("options", HTMLDetailsElement).open = true;
}
