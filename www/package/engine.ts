/** Runs one task in a worker of its own. Nothing is loaded or started until then. */

import { type Deferred, deferred } from "../shared/deferred";
import { type ErrorCode, LendwattError } from "../shared/error";
import type { Assignment, Directive, Instruction, Report, TaskSpec } from "../shared/protocol";
import type { RequestTrouble } from "../shared/reason";
import { CpuWorkers } from "./cpu-workers";
import type { Runtime } from "./loaders/compile";
import { TIMEOUT_SECONDS, Watchdog } from "./watchdog";
import { startWorker, workerBlocked } from "./worker";

const LEASE_LOST = "While this tab was frozen, another took over its work, so its worker was ended.";

export interface Plan {
  spec: TaskSpec;
  load(): Promise<Runtime>;
}

/** The last call is `done` or `died`, and by then the worker is gone. */
export interface Listener {
  status?(status: unknown): void;
  result?(result: unknown): void;
  failure(error: LendwattError): void;
  done(value: unknown): void;
  /** A worker that had been running crashed, fell silent or lost its work to another tab. */
  died(error: LendwattError): void;
}

/** Counts come as `bigint`, and the package gives them as numbers. Whatever must stay exact comes as text. */
function withNumbers(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return typeof value === "bigint" ? Number(value) : value;
  if (Array.isArray(value)) return value.map(withNumbers);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withNumbers(item)]));
}

export class Engine {
  /** How its last request went wrong, if it did. */
  requestTrouble: RequestTrouble | null = null;
  private hasNoGpu: boolean = false;
  private isBanned: boolean = false;
  private worker: Worker | undefined;
  private cpuWorkers: CpuWorkers | undefined;
  private watchdog: Watchdog | undefined;
  private directive: Directive | undefined;
  private hasAnswered: boolean = false;
  private isOver: boolean = false;
  private readonly ending: Deferred<void> = deferred();
  readonly ended: Promise<void> = this.ending.promise;
  /** In the back/forward cache a worker would keep its locks from other pages, and go on when the visitor came back. */
  private readonly leave = (): void =>
    this.giveUp(new LendwattError("page-left", "The work stopped when the visitor left the page."));

  constructor(
    private readonly plan: Plan,
    private readonly listener: Listener,
  ) {
    addEventListener("pagehide", this.leave);
    plan.load().then(
      (runtime) => this.start(runtime),
      (error: LendwattError) => this.giveUp(error),
    );
  }

  send(directive: Directive): void {
    this.directive = directive;
    if (this.worker) this.worker.postMessage(directive);
    else if (directive.command === "stop") this.abort();
  }

  tryNow(): void {
    this.worker?.postMessage({ command: "try-now" } satisfies Instruction);
  }

  /** Abandons the task. The listener hears no more. */
  abort(): void {
    this.isOver = true;
    removeEventListener("pagehide", this.leave);
    this.ending.resolve();
    this.watchdog?.stop();
    this.cpuWorkers?.stopAll();
    if (!this.worker) return;
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
  }

  private start({ module, workerUrl }: Runtime): void {
    if (this.isOver) return;
    try {
      this.worker = startWorker(workerUrl, "lendwatt");
    } catch (error) {
      this.giveUp(error as LendwattError);
      return;
    }
    const lose = (why: string): void => {
      if (this.hasAnswered) this.die(new LendwattError("failed", `Lendwatt's worker died: ${why}.`));
      else this.giveUp(workerBlocked(workerUrl, why));
    };
    this.cpuWorkers = new CpuWorkers({ module, workerUrl });
    this.watchdog = new Watchdog(() => lose(`it was silent for ${TIMEOUT_SECONDS} s`));
    this.worker.onmessage = ({ data }: MessageEvent<Report>): void => this.receive(data);
    this.worker.onerror = (event: ErrorEvent): void => {
      event.preventDefault();
      lose(event.message || "the browser gives no reason");
    };
    this.worker.postMessage({ ...this.plan.spec, module, directive: this.directive } satisfies Assignment);
  }

  private receive(report: Report): void {
    this.hasAnswered = true;
    this.watchdog?.reset();
    if (report.kind === "done") this.abort();
    if (report.kind === "lease-lost") this.die(new LendwattError("failed", LEASE_LOST, { mayPass: true }));
    if (report.kind === "start-cpu") this.cpuWorkers?.start(report.id, report.port);
    if (report.kind === "stop-cpu") this.cpuWorkers?.stop(report.id);
    if (report.kind === "request-trouble") this.requestTrouble = report.trouble;
    if (report.kind === "no-gpu") this.hasNoGpu = true;
    if (report.kind === "banned") this.isBanned = true;
    if (report.kind === "failure") this.listener.failure(this.errorOf(report.code, report.message));
    if ("value" in report) this.listener[report.kind]?.(withNumbers(report.value));
  }

  private errorOf(code: ErrorCode, message: string): LendwattError {
    if (code === "failed" && this.isBanned) return new LendwattError(code, message, { reason: "banned" });
    if (code !== "failed" || !this.hasNoGpu) return new LendwattError(code, message);
    // A probe measures the GPU alone.
    const cure =
      this.plan.spec.task === "probe" ? "" : " Choose the CPU as the back end, or leave it automatic.";
    return new LendwattError(code, `${message.replace(/\.$/, "")}.${cure}`, { reason: "no-gpu" });
  }

  private die(error: LendwattError): void {
    this.abort();
    this.listener.died(error);
  }

  private giveUp(error: LendwattError): void {
    if (this.isOver) return;
    this.abort();
    this.listener.failure(error);
    this.listener.done(null);
  }
}
