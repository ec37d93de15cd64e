// Joins the page's parts to each other, and to its host.
import { currentActivity, setActivity } from "./activity";
import { labelSliders, setUpComfort } from "./comfort";
import { Contribution } from "./contribution";
import { peekDestination, refreshDestination, setUpDestination, watchDestination } from "./destination";
import { byId, setText } from "./dom";
import { errorText } from "./format";
import type { Host } from "./host";
import { LifetimeView } from "./lifetime-view";
import { resetRate } from "./rate-view";
import { closePage, resetStatus } from "./status-view";
import { setUpTools } from "./tools";
import { clearToolOutput } from "./tools/runner";
import type { PageWorkload, Workloads } from "./workload";
import { WorkloadChoice } from "./workload-choice";

/** A run's settings can change under it, as when their file is edited, and it then goes on. */
function resetOverview(workload: PageWorkload): void {
  if (currentActivity() !== "contributing") resetStatus();
  resetRate(workload.rateFormat);
}

/** No part may keep one server's figures under another's name. */
function resetForEachServer(choice: WorkloadChoice): void {
  let server = peekDestination();
  watchDestination(() => {
    if (server === peekDestination()) return;
    server = peekDestination();
    for (const workload of choice.all) workload.reset();
    resetOverview(choice.chosen);
  }, new AbortController().signal);
}

export async function setUpPage(host: Host, workloads: Workloads): Promise<void> {
  const lifetime = new LifetimeView(host.records);
  // The parts that workloads share must not keep the last one's figures.
  const choice = new WorkloadChoice(workloads, (workload) => {
    refreshDestination();
    resetOverview(workload);
    clearToolOutput();
    void lifetime.load(workload.variant().totals);
  });
  const contribution = new Contribution(host.runs, choice, lifetime);
  setUpDestination(host.localServer);
  setUpComfort();
  setUpTools(choice, host.tools);

  try {
    await host.settings.fill(choice);
    labelSliders();
    choice.enter();
    resetForEachServer(choice);
    host.settings.keep(choice);
    // Start is disabled in the markup, so that an early click cannot submit the form as a navigation.
    setActivity("none");
    setText(byId("version", HTMLElement), `Lendwatt ${await host.version()}`);
    await host.runs.follow?.((workload, contributor) => contribution.adopt(workload, contributor));
  } catch (error) {
    closePage(errorText(error));
  }
}
