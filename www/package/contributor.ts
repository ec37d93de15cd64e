import type { Command, Report } from "../worker/protocol";
import { Engine } from "./engine";
import type { ContributorEvents, Status } from "./types";

const IDLE: Status = {
  state: "idle",
  message: "Nothing is running.",
  notices: [],
  device: null,
  rate: 0,
  field: null,
  histogram: null,
  best: null,
  accepted: 0,
  unsent: 0,
};

export class WorkerContributor extends EventTarget {
  #status: Status = IDLE;
  readonly #options: object;
  /** The latest run. An earlier one may still be delivering its results. */
  #engine: Engine | null = null;

  constructor(options: object) {
    super();
    this.#options = options;
  }

  get status(): Status {
    return this.#status;
  }

  start(): void {
    if (this.#isRunning()) {
      if (this.#status.state !== "finishing") this.#engine?.send("run");
      return;
    }
    const engine: Engine = new Engine("contribute", this.#options, (kind, detail) =>
      this.#receive(engine === this.#engine, kind, detail),
    );
    this.#engine = engine;
    this.#show({ ...IDLE, state: "starting", message: "Loading." });
  }

  pause(): void {
    this.#send("pause");
  }

  finish(): void {
    this.#send("finish");
  }

  stop(): void {
    this.#send("stop");
    this.#showStopped();
  }

  #isRunning(): boolean {
    return this.#status.state !== "idle" && this.#status.state !== "stopped";
  }

  #send(command: Command): void {
    if (this.#isRunning()) this.#engine?.send(command);
  }

  #receive(isLatest: boolean, kind: Report["kind"], detail: unknown): void {
    if (kind === "result") this.#emit("result", detail);
    if (!isLatest) return;
    if (kind === "failure") this.#emit("error", new Error(detail as string));
    if (kind === "done") this.#showStopped();
    // A status that crossed with stop() must not bring the run back to life.
    if (kind === "status" && (this.#isRunning() || (detail as Status).state === "stopped")) {
      this.#show(detail as Status);
    }
  }

  #showStopped(): void {
    if (!this.#isRunning()) return;
    this.#show({ ...this.#status, state: "stopped", message: "Stopped.", rate: 0, field: null });
  }

  #show(status: Status): void {
    this.#status = status;
    this.#emit("status", status);
  }

  #emit(type: keyof ContributorEvents, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
