import { requireGesture } from "./consent";
import type { Plan } from "./engine";
import { checkComfort } from "./options";
import { idleStatus, Run } from "./run";
import type { Comfort, ContributorEvents, Status } from "./types";
import type { Rules } from "./workloads/rules";

export class WorkerContributor extends EventTarget {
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

  start(): void {
    requireGesture();
    if (!this.#run || this.#run.isStopped) this.#run = this.#newRun();
    this.#run.command("run");
  }

  pause(): void {
    this.#run?.command("pause");
  }

  finish(): void {
    this.#run?.command("finish");
  }

  stop(): void {
    this.#run?.command("stop");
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
