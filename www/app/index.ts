// The page's host in the desktop app: the native program does the work, and its data folder keeps the rest.
import { byId } from "../page/dom";
import type { Host } from "../page/host";
import type { PageWorkload } from "../page/workload";
import { quit } from "./api";
import { offerAutostart } from "./autostart";
import { controlFields } from "./controls";
import { devicesField } from "./devices";
import { report } from "./errors";
import type { Field } from "./field";
import { readHistory } from "./records";
import { AppRuns } from "./runs";
import { AppSettings } from "./settings";
import { fetchState } from "./state";
import { offerTimedPauses } from "./timed-pause";
import { APP_TOOLS } from "./tools";

export interface AppWorkload extends PageWorkload {
  /** For those of its controls that `data-setting` cannot tie to a key. */
  fields: Field[];
}

export function appHost(workloads: AppWorkload[]): Host {
  const names = workloads.map(({ name }) => name);
  const settings = new AppSettings(names, [...controlFields(), ...workloads.flatMap(({ fields }) => fields)]);
  devicesField().then((field) => settings.add(field), report);
  offerAutostart().catch(report);
  offerTimedPauses();
  byId("quit", HTMLElement).addEventListener("click", () => quit().catch(report));
  return {
    settings,
    records: { history: readHistory },
    tools: APP_TOOLS,
    runs: new AppRuns(settings),
    localServer: null,
    version: async () => (await fetchState()).status.version,
  };
}
