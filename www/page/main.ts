import type { Overview } from "lendwatt";
import "./page.css";
import { setActivity } from "./activity";
import { setUpContribution } from "./contribution";
import { refreshDestination, setUpDestination } from "./destination";
import { Link } from "./link";
import { nice } from "./nice/workload";
import { quantus } from "./quantus/workload";
import { clearRateHistory, resetRate, showRate } from "./rate-view";
import { fillFromLink } from "./settings";
import { resetStatus, showError, showStatus } from "./status-view";
import { clearToolOutput } from "./tool-runner";
import { setUpTools } from "./tools";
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
}

const link = new Link(location.search);
const linkedName = link.choice(
  "workload",
  WORKLOADS.map(({ name }) => name),
);
const linked = WORKLOADS.find(({ name }) => name === linkedName);
const choice = new WorkloadChoice(WORKLOADS, linked ?? DEFAULT_WORKLOAD, resetSharedParts);

setUpDestination();
setUpTools(choice);
setUpContribution(choice, {
  reset: clearRateHistory,
  showOverview(overview: Overview): void {
    showStatus(overview, choice.chosen.activityName);
    showRate(overview.rate, choice.chosen.rateFormat);
  },
  showError,
});

fillFromLink(link);
showError(link.complaints.join(" "));
choice.enter();
// Start is disabled in the markup, so that an early click cannot submit the form as a navigation.
setActivity("none");
