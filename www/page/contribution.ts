// Turns the buttons into commands for a contributor, and shows its events.
import type { Contributor, ContributorOptions, Status, Workload } from "lendwatt";
import { isActive } from "../shared/status";
import { currentActivity, setActivity } from "./activity";
import { readComfort, watchComfort } from "./comfort";
import { peekDestination } from "./destination";
import { readDeviceOptions } from "./device-options";
import { byId, setText } from "./dom";
import { errorText } from "./format";
import { showGlance } from "./glance";
import type { Runs } from "./host";
import type { LifetimeView } from "./lifetime-view";
import { clearRateHistory, showRate } from "./rate-view";
import { showError, showStatus } from "./status-view";
import type { PageWorkload } from "./workload";
import type { WorkloadChoice } from "./workload-choice";

const gentleActions = byId("gentle-actions", HTMLElement);
const stop = byId("stop", HTMLButtonElement);
const pause = byId("pause", HTMLButtonElement);
const finish = byId("finish", HTMLButtonElement);

export class Contribution {
  #contributor: Contributor | null = null;
  #isRunning = false;

  constructor(
    private readonly runs: Runs,
    private readonly choice: WorkloadChoice,
    private readonly lifetime: LifetimeView,
  ) {
    byId("contribute", HTMLFormElement).addEventListener("submit", (event) => {
      event.preventDefault();
      this.#start().catch((error: unknown) => showError(errorText(error)));
    });
    watchComfort((comfort) => this.#contributor?.adjust(comfort));
    stop.addEventListener("click", () => this.#contributor?.stop());
    byId("try-now", HTMLButtonElement).addEventListener("click", () => this.#contributor?.tryNow());
    finish.addEventListener("click", () => {
      // This button is about to disappear.
      stop.focus();
      this.#contributor?.finish();
    });
    pause.addEventListener("click", () => {
      if (this.#contributor?.status.state === "paused") this.#contributor.start();
      else this.#contributor?.pause();
    });
  }

  /** Shows a run that was started elsewhere. */
  adopt(name: Workload, contributor: Contributor): void {
    if (name !== this.choice.chosen.name) this.choice.choose(name);
    this.#listen(contributor, this.choice.chosen, { workload: name });
  }

  async #start(): Promise<void> {
    showError("");
    const workload = this.choice.chosen;
    if (workload.askBeforeStart && !(await workload.askBeforeStart())) return;
    const options = {
      workload: workload.name,
      ...workload.readOptions(),
      ...readDeviceOptions(),
      ...readComfort(),
    };
    const contributor = await this.runs.createContributor(options);
    // Two quick submits must not leave a contributor running that Stop cannot reach.
    if (this.#isRunning) return;
    this.#listen(contributor, workload, options);
    // Its first status locks the controls.
    contributor.start();
  }

  #listen(contributor: Contributor, workload: PageWorkload, options: ContributorOptions): void {
    this.#contributor = contributor;
    clearRateHistory();

    // A stopped contributor may still be delivering, after the user has chosen other work.
    let variant = workload.variant();
    let server = peekDestination();
    const isLatest = (): boolean => {
      if (contributor !== this.#contributor) return false;
      // The form is locked during a run, so it changes only to show settings that the run has taken.
      if (this.#isRunning) {
        variant = workload.variant();
        server = peekDestination();
      }
      return variant === workload.variant() && server === peekDestination();
    };
    const isOnScreen = (): boolean =>
      isLatest() && workload === this.choice.chosen && currentActivity() !== "tool";

    contributor.addEventListener("result", ({ detail }) => workload.onResult?.(detail, options));
    contributor.addEventListener("status", ({ detail }) => {
      if (!isLatest()) return;
      workload.showStatus(detail);
      // A run may change its own variant, which its status tells.
      variant = workload.variant();
      if (isOnScreen()) this.#show(detail, workload);
    });
    contributor.addEventListener("error", ({ detail }) => {
      if (!isOnScreen()) return;
      showError(errorText(detail));
      workload.onFailure?.();
    });
  }

  #show(status: Status, workload: PageWorkload): void {
    if (isActive(status) !== this.#isRunning) {
      this.#isRunning = isActive(status);
      setActivity(this.#isRunning ? "contributing" : "none");
    }
    gentleActions.hidden = !this.#isRunning;
    finish.hidden = status.state === "finishing";
    setText(pause, status.state === "paused" ? "Resume" : "Pause");
    showStatus(status, workload.activityName);
    showRate(status.rate, workload.rateFormat);
    showGlance(status, workload);
    if (!workload.hasOtherTotals?.(status)) this.lifetime.follow(status);
  }
}
