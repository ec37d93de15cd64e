import type { Assignment, CpuRequest } from "./protocol";
import { PATIENCE_SECONDS, Watchdog } from "./watchdog";

interface Waiter {
  resolve(findings: string): void;
  reject(error: Error): void;
}

/** The engine's handle on one CPU worker, which answers requests in order. */
export class CpuWorker {
  private readonly worker: Worker = new Worker(self.location.href);
  private readonly waiting: Waiter[] = [];
  private failure: Error | null = null;
  private readonly watchdog: Watchdog = new Watchdog(() => {
    if (this.waiting.length > 0) this.fail(`it was silent for ${PATIENCE_SECONDS} s`);
  });

  constructor(module: WebAssembly.Module) {
    this.worker.onmessage = ({ data }: MessageEvent<string>): void => {
      this.watchdog.reset();
      this.waiting.shift()?.resolve(data);
    };
    this.worker.onerror = (event: ErrorEvent): void => {
      // The engine carries on without this worker, so the page need not hear of it.
      event.preventDefault();
      this.fail(event.message || "it could not be started");
    };
    this.worker.postMessage({ task: "cpu", module } satisfies Assignment);
  }

  search(workload: string, work: string): Promise<string> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.waiting.length === 0) this.watchdog.reset();
    this.worker.postMessage({ workload, work } satisfies CpuRequest);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.watchdog.stop();
    this.worker.terminate();
  }

  private fail(why: string): void {
    this.close();
    this.failure = new Error(`its worker failed (${why})`);
    for (const waiter of this.waiting.splice(0)) waiter.reject(this.failure);
  }
}
