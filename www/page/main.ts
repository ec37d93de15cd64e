import type { Status } from "lendwatt";
import "./page.css";
import { setActivity } from "./activity";
import { labelSliders, setUpComfort } from "./comfort";
import { setUpContribution } from "./contribution";
import { refreshDestination, setUpDestination } from "./destination";
import { loadLifetime, showLifetime } from "./lifetime-view";
import { Link } from "./link";
import { nice } from "./nice/workload";
import { quantus } from "./quantus/workload";
import { clearRateHistory, resetRate, showRate } from "./rate-view";
import { keepSettings, loadSettings, restoreSettings } from "./saved-settings";
import { fillFromLink } from "./settings";
import { resetStatus, showError, showStatus } from "./status-view";
import { setUpTools } from "./tools";
import { clearToolOutput } from "./tools/runner";
import type { PageWorkload } from "./workload";
import { WorkloadChoice } from "./workload-choice";

const WORKLOADS: PageWorkload[] = [nice, quantus];
const DEFAULT_WORKLOAD: PageWorkload = nice;

/** The parts that workloads share must not keep the last one's figures. */
function resetSharedParts(workload: PageWorkload): void {
  refreshDestination();
  resetStatus();
  resetRate(workload.rateFormat);
  clearToolOutput();
  void loadLifetime(workload.variant().totals);
}

const saved = loadSettings();
const link = new Link(location.search);
const linkedName = link.choice(
  "workload",
  WORKLOADS.map(({ name }) => name),
);
const first = WORKLOADS.find(({ name }) => name === (linkedName ?? saved.workload));
const choice = new WorkloadChoice(WORKLOADS, first ?? DEFAULT_WORKLOAD, resetSharedParts);

setUpDestination();
setUpComfort();
setUpTools(choice);
setUpContribution(choice, {
  reset: clearRateHistory,
  showOverview(status: Status): void {
    showStatus(status, choice.chosen.activityName);
    showRate(status.rate, choice.chosen.rateFormat);
    if (status.lifetime) showLifetime(status.lifetime);
  },
  showError,
});

restoreSettings(saved);
fillFromLink(link);
labelSliders();
keepSettings(() => choice.chosen.name);
choice.enter();
showError(link.complaints.join(" "));
// Start is disabled in the markup, so that an early click cannot submit the form as a navigation.
setActivity("none");
