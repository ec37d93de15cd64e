import type { Command, Report } from "../worker/protocol";
import { Engine } from "./engine";
import type { CheckedOptions } from "./options";
import type { ContributorEvents, Overview, Status, Workload } from "./types";

const OVERVIEW: Overview = {
  state: "idle",
  message: "Nothing is running.",
  notices: [],
  device: null,
  rate: 0,
};

const IDLE: { [W in Workload]: Status<W> } = {
  nice: { ...OVERVIEW, field: null, histogram: null, best: null, accepted: 0, unsent: 0 },
  quantus: {
    ...OVERVIEW,
    terms: null,
    hashes: 0,
    shares: { accepted: 0, stale: 0, rejected: 0, forwarded: 0 },
    secondsPerShare: null,
  },
};

export class WorkerContributor extends EventTarget {
  #status: Status;
  readonly #options: CheckedOptions<Workload>;
  /** The latest run. An earlier one may still be delivering its results. */
  #engine: Engine | null = null;

  constructor(options: CheckedOptions<Workload>) {
    super();
    this.#status = IDLE[options.workload];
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
    this.#show({ ...IDLE[this.#options.workload], state: "starting", message: "Loading." });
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
    this.#show({ ...this.#status, state: "stopped", message: "Stopped.", rate: 0 });
  }

  #show(status: Status): void {
    this.#status = status;
    this.#emit("status", status);
  }

  #emit(type: keyof ContributorEvents, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
