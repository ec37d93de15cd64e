import { loaderFor } from "lendwatt-loader";
import type { TaskSpec } from "../shared/protocol";
import { requireBrowser, requireCurrentBrowser } from "./browser";
import { requireGesture } from "./consent";
import type { Plan } from "./engine";
import { checkComfort, checkDevice } from "./options";
import type { Rules } from "./rules";
import { idleStatus, Run } from "./run";
import type {
  Comfort,
  Contributor,
  ContributorEvents,
  ContributorOptions,
  Status,
  Workload,
} from "./types.js";
import { rulesFor } from "./workloads";

/** Checks the options and does nothing more: no worker, GPU or network is touched until `start()`. */
export async function createContributor<W extends Workload>(
  options: ContributorOptions<W>,
): Promise<Contributor<W>> {
  requireCurrentBrowser();
  const rules = rulesFor(options?.workload);
  // The threads come with the pace, which can change.
  const device = { ...checkDevice(options), threads: undefined };
  const spec: TaskSpec = {
    task: "contribute",
    workload: rules.name,
    device,
    options: rules.checkContribution(options),
    isServerUnnamed: options.server === undefined && !("pool" in options && options.pool),
  };
  const plan = { spec, load: loaderFor(options) };
  return new WorkerContributor(rules, plan, options) as EventTarget as Contributor<W>;
}

class WorkerContributor extends EventTarget {
  readonly #rules: Rules;
  readonly #plan: Plan;
  #comfort: Comfort = {};
  #status: Status;
  /** The latest run. An earlier one may still be delivering its results. */
  #run: Run | null = null;

  constructor(rules: Rules, plan: Plan, comfort: Comfort) {
    super();
    this.#rules = rules;
    this.#plan = plan;
    this.#status = idleStatus(rules);
    this.adjust(comfort);
  }

  get status(): Status {
    return this.#status;
  }

  start(gesture?: Event): void {
    requireBrowser("start()");
    requireGesture(gesture);
    if (!this.#run || this.#run.isStopped) this.#run = this.#newRun();
    this.#run.obey("resume");
  }

  pause(): void {
    this.#run?.obey("pause");
  }

  finish(): void {
    this.#run?.obey("finish");
  }

  stop(): void {
    this.#run?.obey("stop");
  }

  tryNow(): void {
    this.#run?.tryNow();
  }

  adjust(changes: Comfort): void {
    const comfort = { ...this.#comfort, ...changes };
    const checked = checkComfort(comfort);
    this.#comfort = comfort;
    this.#run?.adjust(checked);
  }

  #newRun(): Run {
    const run: Run = new Run(this.#rules, this.#plan, checkComfort(this.#comfort), {
      result: (result) => this.#emit("result", result),
      error: (error) => run === this.#run && this.#emit("error", error),
      status: (status) => {
        if (run !== this.#run) return;
        this.#status = status;
        this.#emit("status", status);
      },
    });
    return run;
  }

  #emit(type: keyof ContributorEvents, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
