// The app's run, in the shape of the package's contributor.
import type { Result, Status, Workload } from "lendwatt";
import { isActive } from "../shared/status";

export class AppContributor extends EventTarget {
  status: Status;

  /** `idle` fills the gaps in the app's statuses. `order` posts to one of the app's routes. */
  constructor(
    readonly workload: Workload,
    private readonly idle: Status,
    private readonly order: (path: string) => void,
  ) {
    super();
    this.status = idle;
  }

  start(): void {
    if (this.status.state === "paused") {
      this.order("/run/resume");
      return;
    }
    this.order(`/app/start/${this.workload}`);
    this.show({ state: "starting", message: "Starting." });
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

  /** The app takes these from its settings, which the sliders write. */
  adjust(): void {}

  showResult(result: Result): void {
    this.dispatchEvent(new CustomEvent("result", { detail: result }));
  }

  show(status: Partial<Status>): void {
    const next = { ...this.idle, ...status } as Status;
    // A repeat would undo what the page has shown since, such as a tool's progress.
    if (!isActive(next) && JSON.stringify(next) === JSON.stringify(this.status)) return;
    this.status = next;
    this.dispatchEvent(new CustomEvent("status", { detail: next }));
  }
}
