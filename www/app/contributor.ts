// The app's run, in the shape of the package's contributor.
import { type Contributor, createContributor, type Result, type Status, type Workload } from "lendwatt";
import { errorText } from "../page/format";
import { AppLost, ask, get } from "./api";
import { saveSettings } from "./settings";

const POLL_MS = 400;
const HIDDEN_POLL_MS = 5000;

interface State {
  /** It lacks the workload's own fields until a process has reported. */
  status: Partial<Status> & Pick<Status, "state"> & { workload: Workload | null; error: string | null };
  results: Result[];
  resultsSoFar: number;
}

/** The app has one run at a time, and this is the one that the page follows. */
let current: AppContributor | null = null;
/** A state that was asked for before an order must not undo it on screen. */
let orders: Promise<unknown> = Promise.resolve();

const isActive = ({ state }: Pick<Status, "state">): boolean => state !== "idle" && state !== "stopped";

class AppContributor extends EventTarget {
  status: Status;
  private error: string | null = null;

  constructor(
    readonly workload: Workload,
    private readonly idle: Status,
  ) {
    super();
    this.status = idle;
  }

  start(): void {
    if (this.status.state === "paused") {
      this.order("/run/resume");
      return;
    }
    current = this;
    this.show({ state: "starting", message: "Starting." });
    this.order(`/app/start/${this.workload}`);
  }

  pause(): void {
    this.order("/run/pause");
  }

  finish(): void {
    this.order("/run/finish");
  }

  stop(): void {
    this.order("/run/stop");
  }

  tryNow(): void {
    this.order("/run/try-now");
  }

  /** The app reads these from its settings. */
  adjust(): void {}

  take({ status, results }: State): void {
    for (const result of results) this.emit("result", result);
    this.fail(status.error);
    this.show(status);
  }

  fail(error: string | null): void {
    if (error !== null && error !== this.error) this.emit("error", new Error(error));
    this.error = error;
  }

  show(status: Partial<Status>): void {
    const next = { ...this.idle, ...status } as Status;
    // A repeat would undo what the page has shown since, such as a tool's progress.
    if (!isActive(next) && JSON.stringify(next) === JSON.stringify(this.status)) return;
    this.status = next;
    this.emit("status", next);
  }

  private order(path: string): void {
    orders = orders.then(() => ask("POST", path)).catch((error: unknown) => this.fail(errorText(error)));
  }

  private emit(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

async function contributorFor(workload: Workload): Promise<AppContributor> {
  return new AppContributor(workload, (await createContributor({ workload })).status);
}

/** The app takes its options from the settings that the form has written. */
export async function createAppContributor({ workload }: { workload: Workload }): Promise<Contributor> {
  await saveSettings();
  return (await contributorFor(workload)) as EventTarget as Contributor;
}

export async function lastWorkload(): Promise<Workload | null> {
  return (await get<State>("/app/state")).status.workload;
}

function nextPoll(): Promise<unknown> {
  return new Promise((resolve) => {
    document.onvisibilitychange = resolve;
    setTimeout(resolve, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  });
}

/** Ends only by throwing `AppLost`. `adopt` gets each run that this page has not started. */
export async function followRuns(
  adopt: (workload: Workload, contributor: Contributor) => Promise<void>,
): Promise<never> {
  for (let seen: number | undefined; ; await nextPoll()) {
    const before = orders;
    await before;
    const state = await get<State>(`/app/state${seen === undefined ? "" : `?results=${seen}`}`).catch(
      (error: unknown) => {
        if (error instanceof AppLost) current?.show({ ...current.status, state: "stopped", rate: 0 });
        throw error;
      },
    );
    if (before !== orders) continue;
    const { workload, error } = state.status;
    const isFollowed = current?.workload === workload && isActive(current.status);
    if (workload && !isFollowed && (isActive(state.status) || (error && seen === undefined))) {
      current = await contributorFor(workload);
      await adopt(workload, current as EventTarget as Contributor);
    }
    seen = state.resultsSoFar;
    if (current?.workload === workload) current.take(state);
  }
}
