// Turns the buttons into commands for a contributor, and its events into calls on a view.
import { type Contributor, type ContributorOptions, createContributor, type Status } from "lendwatt";
import { isApp } from "../app/api";
import { createAppContributor } from "../app/contributor";
import { currentActivity, setActivity } from "./activity";
import { watchComfort } from "./comfort";
import { peekDestination } from "./destination";
import { byId, setText } from "./dom";
import { errorText } from "./format";
import { readContributorOptions } from "./settings";
import type { PageWorkload } from "./workload";
import type { WorkloadChoice } from "./workload-choice";

export interface ContributionView {
  reset(): void;
  showOverview(status: Status): void;
  showError(text: string): void;
}

const gentleActions = byId("gentle-actions", HTMLElement);
const stop = byId("stop", HTMLButtonElement);
const pause = byId("pause", HTMLButtonElement);
const finish = byId("finish", HTMLButtonElement);

/** Returns a function that shows a run of the chosen workload which was started elsewhere. */
export function setUpContribution(
  choice: WorkloadChoice,
  view: ContributionView,
): (running: Contributor) => void {
  let current: Contributor | null = null;
  let running = false;

  function follow(status: Status): void {
    const active = status.state !== "idle" && status.state !== "stopped";
    if (active !== running) setActivity(active ? "contributing" : "none");
    running = active;
    gentleActions.hidden = !active || status.state === "finishing";
    setText(pause, status.state === "paused" ? "Resume" : "Pause");
    view.showOverview(status);
  }

  function listenTo(contributor: Contributor, workload: PageWorkload, options: ContributorOptions): void {
    current = contributor;
    view.reset();
    // A stopped contributor may still be delivering, after the visitor has chosen other work.
    const variant = workload.variant();
    const isChosen = (): boolean => variant === workload.variant() && options.server === peekDestination();
    // The app's settings can change under a run, which then goes on with them.
    const isLatest = (): boolean => contributor === current && ((isApp && running) || isChosen());
    const isOnScreen = (): boolean =>
      isLatest() && workload === choice.chosen && currentActivity() !== "tool";
    contributor.addEventListener("result", ({ detail }) => workload.onResult?.(detail, options));
    contributor.addEventListener("status", ({ detail }) => {
      if (isLatest()) workload.showStatus(detail);
      if (isOnScreen()) follow(detail);
    });
    contributor.addEventListener("error", ({ detail }) => {
      if (!isOnScreen()) return;
      view.showError(errorText(detail));
      workload.onFailure?.();
    });
  }

  async function begin(): Promise<void> {
    view.showError("");
    const workload = choice.chosen;
    const options = readContributorOptions(workload);
    const contributor = await (isApp ? createAppContributor : createContributor)(options);
    // Two quick submits must not leave a contributor running that Stop cannot reach.
    if (running) return;
    listenTo(contributor, workload, options);
    // Its first status locks the controls.
    contributor.start();
  }

  byId("contribute", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    begin().catch((error: unknown) => view.showError(errorText(error)));
  });
  watchComfort((comfort) => current?.adjust(comfort));
  stop.addEventListener("click", () => current?.stop());
  byId("try-now", HTMLButtonElement).addEventListener("click", () => current?.tryNow());
  finish.addEventListener("click", () => {
    // This button is about to disappear.
    stop.focus();
    current?.finish();
  });
  pause.addEventListener("click", () => {
    if (current?.status.state === "paused") current.start();
    else current?.pause();
  });
  return (contributor) => listenTo(contributor, choice.chosen, readContributorOptions(choice.chosen));
}
