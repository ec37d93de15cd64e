// Fills the form in from the last visit, and then from the page's address.
import { BACKENDS } from "../generated/constants";
import { setDestination } from "../page/destination";
import { allowSoftware, backendMenu } from "../page/device-options";
import { byId } from "../page/dom";
import type { Settings } from "../page/host";
import { showError } from "../page/status-view";
import type { WorkloadChoice } from "../page/workload-choice";
import type { BrowserWorkload } from ".";
import { offerComfort } from "./comfort";
import { Link } from "./link";
import { keepSettings, loadSettings, restoreSettings } from "./saved-settings";

function fillFromLink(link: Link): void {
  const server = link.text("server");
  if (server) setDestination(server);

  const backend = link.choice("backend", BACKENDS);
  if (backend !== null) backendMenu.value = backend;

  const software = link.choice("allowSoftware", ["", "1", "true", "0", "false"]);
  if (software !== null) allowSoftware.checked = software !== "0" && software !== "false";

  // A link must not change a setting out of sight.
  if (backend !== null || software !== null) byId("options", HTMLDetailsElement).open = true;
}

export function browserSettings(workloads: BrowserWorkload[], localServer: URL): Settings {
  const link = new Link(location.search);
  return {
    async fill(choice: WorkloadChoice): Promise<void> {
      const saved = loadSettings();
      const names = workloads.map(({ name }) => name);
      choice.select(link.choice("workload", names) ?? saved.workload);
      offerComfort();
      restoreSettings(saved, localServer);
      fillFromLink(link);
      for (const workload of workloads) workload.fillFromLink?.(link);
    },
    keep(choice: WorkloadChoice): void {
      keepSettings(() => choice.chosen.name, link);
      showError(link.complaints.join(" "));
    },
  };
}
