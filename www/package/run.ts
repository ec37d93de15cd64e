/** One run of contributing, from `start()` until its last result is delivered. It may outlive several workers. */

import {
  COMMANDS,
  type Command,
  NEXT_STATE,
  type Order,
  type RunState,
  WITHOUT_ENGINE,
} from "../generated/run-state";
import { LendwattError } from "../shared/error";
import type { Hold, WaitReason } from "../shared/reason";
import { Engine, type Plan } from "./engine";
import type { CheckedComfort } from "./options";
import { HOLD_MESSAGES, PowerWatcher } from "./power-watcher";
import type { Rules } from "./rules";
import { StoredCounts } from "./stored-counts";
import type { Overview, Status } from "./types";

/** With no result between them. */
const MAX_RESTARTS = 3;

const HANDOVER_MS = 1000;
const LONGEST_HANDOVER_MS = 10_000;

/** A run that has just stopped holds its unfinished fields for a moment. The next waits, so as to resume them. */
let handover: Promise<unknown> = Promise.resolve();

/** The runs that have stopped and are still delivering. Their results count as a later run's unsent ones. */
const delivering = new Set<Run>();

export interface RunListener {
  status(status: Status): void;
  result(result: unknown): void;
  error(error: LendwattError): void;
}

export function idleStatus(rules: Rules): Status {
  const overview: Overview = {
    state: "idle",
    message: "Nothing is running.",
    canTryNow: false,
    notices: [],
    device: null,
    rate: 0,
    lifetime: null,
  };
  return { ...overview, reason: null, ...rules.idle } as Status;
}

export class Run {
  /** What the visitor last asked for. The battery or a hidden tab may hold the engine back from it. */
  private state: RunState = "running";
  private engine: Engine;
  /** The last worker is gone, so nothing that it said it was doing still holds. */
  private isOver: boolean = false;
  private reported: Status;
  private shown: Status | null = null;
  /** The last status of the last worker that died. */
  private earlier: Status | null = null;
  private restartNotice: string | null = null;
  private restarts: number = 0;
  private readonly power: PowerWatcher = new PowerWatcher(() => this.steer());
  private readonly stored: StoredCounts = new StoredCounts(
    () => this.rules.countStored?.(this.plan.spec.options),
    // A live worker's next status is soon enough.
    () => (this.isOver || this.reported.state === "starting") && this.show(this.status()),
  );

  constructor(
    private readonly rules: Rules,
    private readonly plan: Plan,
    private comfort: CheckedComfort,
    private readonly listener: RunListener,
  ) {
    this.reported = { ...idleStatus(rules), state: "starting", message: "Loading." };
    this.engine = this.startEngine();
    void this.stored.refresh();
    this.tryNow();
  }

  get isStopped(): boolean {
    return this.state === "stopped";
  }

  obey(order: Order): void {
    if (this.isStopped) return;
    this.state = NEXT_STATE[this.state][order];
    if (this.isStopped) this.windUp();
    this.steer();
  }

  adjust(comfort: CheckedComfort): void {
    this.comfort = comfort;
    if (!this.isStopped) this.steer();
  }

  tryNow(): void {
    for (const run of new Set([this, ...delivering])) if (run.reported.canTryNow) run.engine.tryNow();
  }

  private startEngine(): Engine {
    const plan = { ...this.plan, load: () => handover.then(this.plan.load) };
    return new Engine(plan, {
      status: (status) => this.receive(status as Record<string, unknown>),
      result: (result) => {
        this.restarts = 0;
        this.listener.result(result);
      },
      failure: (error) => this.fail(this.explained(error)),
      done: () => this.end(),
      died: (error) => this.restart(error),
    });
  }

  private windUp(): void {
    this.power.close();
    const { ended } = this.engine;
    delivering.add(this);
    void ended.then(() => delivering.delete(this));
    handover = Promise.race([ended, this.outwait()]);
  }

  /** A server may keep it for long. With nothing to send it is only saving, which a busy machine makes slow. */
  private async outwait(): Promise<void> {
    const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
    await sleep(HANDOVER_MS);
    if ("unsent" in this.reported && this.reported.unsent === 0)
      await sleep(LONGEST_HANDOVER_MS - HANDOVER_MS);
  }

  private end(): void {
    this.isOver = true;
    if (this.isStopped) this.steer();
    else this.obey("stop");
    void this.stored.refresh();
  }

  /** The rule that keeps the engine from what the visitor asked for, if one does. */
  private hold(): Hold | null {
    const { free, held } = COMMANDS[this.state];
    return free === held ? null : this.power.hold(this.comfort);
  }

  private command(): Command {
    return COMMANDS[this.state][this.hold() ? "held" : "free"];
  }

  private reasonToWait(): WaitReason | null {
    if (this.isStopped || COMMANDS[this.state].free === "pause") return null;
    const { state, canTryNow } = this.reported;
    const hold = this.hold();
    if (hold || (state !== "waiting" && !canTryNow)) return hold;
    return this.rules.shortage?.(this.reported) ?? this.engine.requestTrouble;
  }

  private steer(): void {
    const command = this.command();
    this.engine.send({ command, ...this.comfort.pace });
    this.power.keepAwake(this.comfort.keepAwake && (command === "run" || command === "finish"));
    // Only on a change, so that a listener may give the same order on every status.
    const status = this.status();
    if (status.state !== this.shown?.state || status.message !== this.shown.message) this.show(status);
  }

  /** The engine's status has more, for the terminal. Whatever is passed on must be kept for good. */
  private receive(whole: Record<string, unknown>): void {
    const names = Object.keys(this.reported);
    const status = Object.fromEntries(names.map((name) => [name, whole[name]])) as unknown as Status;
    this.reported = this.earlier ? this.rules.addCounts(status, this.earlier) : status;
    void this.stored.refresh();
    if (status.state === "stopped" && !this.isStopped) this.obey("stop");
    else this.show(this.status());
  }

  private show(status: Status): void {
    this.shown = status;
    this.listener.status(status);
  }

  private status(): Status {
    const ownNotices = [this.restartNotice, this.power.notice].filter((notice) => notice !== null);
    const notices = [...this.reported.notices, ...ownNotices];
    return {
      ...this.reported,
      ...this.stored.atLeast(this.reported),
      notices,
      reason: this.reasonToWait(),
      ...this.correction(),
    } as Status;
  }

  /** The engine's last word may have crossed with a command, and it does not know why it was paused. */
  private correction(): Partial<Status> {
    const { state } = this.reported;
    const hold = this.hold();
    if (this.isStopped && state === "stopped" && !this.isOver) return {};
    const still = { rate: 0, canTryNow: false };
    if (this.isStopped) return { ...this.rules.stopped, ...still, ...WITHOUT_ENGINE.stopped };
    if (hold) return { ...still, state: "waiting", message: HOLD_MESSAGES[hold] };
    if (state === "paused" && this.command() !== "pause") return { state: "waiting", message: "Resuming." };
    return {};
  }

  /** A server that has never answered well ends the run with its first refusal, whose words are for programmers. */
  private explained(error: LendwattError): LendwattError {
    const { options, isServerUnnamed } = this.plan.spec;
    const reason = this.engine.requestTrouble;
    if (error.code !== "failed" || error.reason || this.rules.shortage?.(this.reported)) return error;
    if (reason !== "wrong-address" && reason !== "refused") return error;
    const message =
      reason === "wrong-address" && !isServerUnnamed
        ? `No server for this work answers at ${options.root}. ${this.rules.addressAdvice(options)}`
        : error.message;
    return new LendwattError("failed", message, { reason, cause: error });
  }

  private fail(error: LendwattError): void {
    this.state = NEXT_STATE[this.state].stop;
    this.windUp();
    if (error.code !== "page-left") this.listener.error(error);
    if (error.code === "failed") this.steer();
    else {
      // Whatever stood between the page and its server would hold up the last deliveries for ever.
      this.engine.abort();
      this.end();
    }
  }

  /** The new worker finds the old one's checkpoints and unsent results in the store. */
  private restart(death: LendwattError): void {
    if (!this.isStopped && !death.mayPass && ++this.restarts > MAX_RESTARTS) this.fail(death);
    if (this.isStopped) {
      this.end();
      return;
    }
    this.earlier = this.reported;
    this.restartNotice = `${death.message} A new one took over.`;
    this.reported = { ...this.reported, state: "starting", message: "Starting a new worker.", rate: 0 };
    this.engine = this.startEngine();
    this.steer();
  }
}
