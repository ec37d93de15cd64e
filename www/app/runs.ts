// Follows the app's one run, whoever started it, and passes the page's orders on.
import { type Contributor, type ContributorOptions, createContributor, type Workload } from "lendwatt";
import type { Runs } from "../page/host";
import { showError } from "../page/status-view";
import { isActive } from "../shared/status";
import { AppLost, ask, Refusal } from "./api";
import { AppContributor } from "./contributor";
import { report } from "./errors";
import type { AppSettings } from "./settings";
import { type AppState, fetchState } from "./state";

const POLL_MS = 400;
const HIDDEN_POLL_MS = 5000;

type Adopt = (workload: Workload, contributor: Contributor) => void;

function nextPoll(): Promise<unknown> {
  return new Promise((resolve) => {
    document.onvisibilitychange = resolve;
    setTimeout(resolve, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  });
}

export class AppRuns implements Runs {
  /** The one that the page listens to. */
  #current: AppContributor | null = null;
  /** The last order that was sent or is waiting to be. */
  #orders: Promise<unknown> = Promise.resolve();
  /** Undefined until the first poll. */
  #resultsSeen: number | undefined;
  #failure: string | null = null;
  /** The error on screen is that of an order which a mistake in the settings file has stopped. */
  #isRefusedForFile = false;

  constructor(private readonly settings: AppSettings) {}

  /** The app takes its options from the settings, which the form writes. */
  async createContributor({ workload }: ContributorOptions): Promise<Contributor> {
    await this.settings.saveForStart(workload);
    return (await this.#newContributor(workload)) as EventTarget as Contributor;
  }

  async follow(adopt: Adopt): Promise<never> {
    for (;;) {
      try {
        await this.#poll(adopt);
      } catch (error) {
        if (error instanceof AppLost) {
          this.#current?.show({ ...this.#current.status, state: "stopped", rate: 0 });
          throw error;
        }
        report(error);
      }
      await nextPoll();
    }
  }

  async #newContributor(workload: Workload): Promise<AppContributor> {
    const { status: idle } = await createContributor({ workload });
    const contributor: AppContributor = new AppContributor(workload, idle, (path) => {
      this.#current = contributor;
      // The next failure is news, even if it has the words of the last.
      this.#failure = null;
      this.#orders = this.#orders.then(() => ask("POST", path)).catch((error) => this.#showRefusal(error));
    });
    return contributor;
  }

  #showRefusal(error: unknown): void {
    this.#isRefusedForFile = error instanceof Refusal && error.problem.line !== null;
    if (error instanceof Refusal) showError(this.settings.describe(error.problem));
    else report(error);
  }

  async #poll(adopt: Adopt): Promise<void> {
    const orders = this.#orders;
    await orders;
    const state = await fetchState(this.#resultsSeen);
    await this.settings.follow(state.status);
    // A state that was asked for before an order must not undo it on screen.
    if (orders !== this.#orders) return;

    const { workload, failure, settingsProblems } = state.status;
    if (this.#isRefusedForFile && settingsProblems.length === 0) {
      this.#isRefusedForFile = false;
      showError("");
    }
    if (workload && this.#isUnfollowed(state)) {
      this.#current = await this.#newContributor(workload);
      adopt(workload, this.#current as EventTarget as Contributor);
      this.settings.show();
    }
    this.#resultsSeen = state.resultsSoFar;
    if (this.#current?.workload === workload) {
      for (const result of state.results) this.#current.showResult(result);
      this.#current.show(state.status);
    } else {
      // The app has refused to start it.
      this.#current?.show({ state: "idle" });
    }
    this.#showFailure(failure && this.settings.describe(failure));
  }

  /** A page that has just been opened shows a stopped run too, as the tray and `lendwatt status` do. */
  #isUnfollowed({ status }: AppState): boolean {
    if (this.#current?.workload === status.workload && isActive(this.#current.status)) return false;
    const isFirstPoll = this.#resultsSeen === undefined;
    return isActive(status) || (isFirstPoll && status.state === "stopped");
  }

  #showFailure(failure: string | null): void {
    if (failure === this.#failure) return;
    this.#failure = failure;
    showError(failure ?? "");
  }
}
