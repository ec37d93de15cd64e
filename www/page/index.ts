// Joins the page's parts to each other.
import type { Status } from "lendwatt";
import { setUpApp } from "../app";
import { isApp } from "../app/api";
import { APP_TOOLS } from "../app/tools";
import { setActivity } from "./activity";
import { labelSliders, setUpComfort } from "./comfort";
import { setUpContribution } from "./contribution";
import { peekDestination, refreshDestination, setUpDestination, watchDestination } from "./destination";
import { showGlance } from "./glance";
import { followLifetime, loadLifetime } from "./lifetime-view";
import { Link } from "./link";
import { clearRateHistory, resetRate, showRate } from "./rate-view";
import { keepSettings, loadSettings, restoreSettings } from "./saved-settings";
import { fillFromLink } from "./settings";
import { resetStatus, showError, showStatus } from "./status-view";
import { BROWSER_TOOLS, setUpTools } from "./tools";
import { clearToolOutput } from "./tools/runner";
import type { PageWorkload } from "./workload";
import { WorkloadChoice } from "./workload-choice";

/** The parts that workloads share must not keep the last one's figures. */
function resetSharedParts(workload: PageWorkload): void {
  refreshDestination();
  resetStatus();
  resetRate(workload.rateFormat);
  clearToolOutput();
  void loadLifetime(workload.variant().totals);
}

/** Nor must any part keep one server's figures under another's name. */
function resetForEachServer(workloads: PageWorkload[], choice: WorkloadChoice): void {
  let server = peekDestination();
  watchDestination(() => {
    if (server === peekDestination()) return;
    server = peekDestination();
    for (const workload of workloads) workload.reset();
    resetStatus();
    resetRate(choice.chosen.rateFormat);
  }, new AbortController().signal);
}

/** The first workload is the default. */
export function setUpPage(workloads: [PageWorkload, ...PageWorkload[]]): void {
  // The app has its own settings, which no link may change.
  const saved = isApp ? {} : loadSettings();
  const link = new Link(isApp ? "" : location.search);
  const linkedName = link.choice(
    "workload",
    workloads.map(({ name }) => name),
  );
  const first = workloads.find(({ name }) => name === (linkedName ?? saved.workload));
  const choice = new WorkloadChoice(workloads, first ?? workloads[0], resetSharedParts);

  setUpDestination();
  setUpComfort();
  setUpTools(choice, isApp ? APP_TOOLS : BROWSER_TOOLS);
  const follow = setUpContribution(choice, {
    reset: clearRateHistory,
    showOverview(status: Status): void {
      showStatus(status, choice.chosen.activityName);
      showRate(status.rate, choice.chosen.rateFormat);
      showGlance(status, choice.chosen);
      followLifetime(status);
    },
    showError,
  });
  if (isApp) {
    resetForEachServer(workloads, choice);
    void setUpApp(workloads, choice, follow);
    return;
  }

  restoreSettings(saved);
  fillFromLink(link);
  for (const workload of workloads) workload.fillFromLink?.(link);
  labelSliders();
  keepSettings(() => choice.chosen.name, link);
  choice.enter();
  resetForEachServer(workloads, choice);
  showError(link.complaints.join(" "));
  // Start is disabled in the markup, so that an early click cannot submit the form as a navigation.
  setActivity("none");
}
