/** Runs one task in a worker of its own. Nothing is loaded or started until then. */

import { LendwattError } from "../shared/error";
import type { Assignment, Brief, Order, Report } from "../shared/protocol";
import { Crew } from "./crew";
import type { Runtime } from "./loaders/compile";
import { PATIENCE_SECONDS, Watchdog } from "./watchdog";

export interface Plan {
  brief: Brief;
  load(): Promise<Runtime>;
}

/** The last call is `done` or `died`, and by then the worker is gone. */
export interface Listener {
  status?(status: unknown): void;
  result?(result: unknown): void;
  failure(error: LendwattError): void;
  done(value: unknown): void;
  /** A worker that had been running crashed or fell silent. */
  died(error: LendwattError): void;
}

export class Engine {
  private worker: Worker | undefined;
  private crew: Crew | undefined;
  private watchdog: Watchdog | undefined;
  private order: Order | undefined;
  private hasAnswered: boolean = false;
  private isOver: boolean = false;
  private readonly ending: PromiseWithResolvers<void> = Promise.withResolvers();
  readonly ended: Promise<void> = this.ending.promise;

  constructor(
    private readonly plan: Plan,
    private readonly listener: Listener,
  ) {
    plan.load().then(
      (runtime) => this.start(runtime),
      (error: LendwattError) => this.giveUp(error),
    );
  }

  send(order: Order): void {
    this.order = order;
    if (this.worker) this.worker.postMessage(order);
    else if (order.command === "stop") this.abort();
  }

  /** Abandons the task. The listener hears no more. */
  abort(): void {
    this.isOver = true;
    this.ending.resolve();
    this.watchdog?.stop();
    this.crew?.dismissAll();
    if (!this.worker) return;
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
  }

  private start({ module, workerUrl }: Runtime): void {
    if (this.isOver) return;
    try {
      this.worker = new Worker(workerUrl, { name: "lendwatt" });
    } catch (cause) {
      this.giveUp(blocked(workerUrl, (cause as Error).message));
      return;
    }
    const lose = (why: string): void => {
      if (this.hasAnswered) {
        this.abort();
        this.listener.died(new LendwattError("failed", `Lendwatt's worker died: ${why}.`));
      } else this.giveUp(blocked(workerUrl, why));
    };
    this.crew = new Crew({ module, workerUrl });
    this.watchdog = new Watchdog(() => lose(`it was silent for ${PATIENCE_SECONDS} s`));
    this.worker.onmessage = ({ data }: MessageEvent<Report>): void => this.receive(data);
    this.worker.onerror = (event: ErrorEvent): void => {
      event.preventDefault();
      lose(event.message || "the browser gives no reason");
    };
    this.worker.postMessage({ ...this.plan.brief, module, order: this.order } satisfies Assignment);
  }

  private receive(report: Report): void {
    this.hasAnswered = true;
    this.watchdog?.reset();
    if (report.kind === "done") this.abort();
    if (report.kind === "hire") this.crew?.hire(report.id, report.port);
    if (report.kind === "dismiss") this.crew?.dismiss(report.id);
    if (report.kind === "failure") this.listener.failure(new LendwattError(report.code, report.message));
    if ("json" in report) this.listener[report.kind]?.(JSON.parse(report.json));
  }

  private giveUp(error: LendwattError): void {
    if (this.isOver) return;
    this.abort();
    this.listener.failure(error);
    this.listener.done(null);
  }
}

function blocked(workerUrl: string, why: string): LendwattError {
  const cure = workerUrl.startsWith("blob:")
    ? `Add blob: to worker-src in the page's Content-Security-Policy, or use "lendwatt/external"`
    : `Check that ${workerUrl} is the package's worker.js, and that worker-src allows it`;
  return new LendwattError("worker-blocked", `Lendwatt's worker did not start (${why}). ${cure}.`);
}
