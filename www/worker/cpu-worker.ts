import type { Assignment, CpuRequest } from "./protocol";

interface Waiter {
  resolve(findings: string): void;
  reject(error: Error): void;
}

/** The engine's handle on one CPU worker, which answers requests in order. */
export class CpuWorker {
  private readonly worker: Worker = new Worker(self.location.href);
  private readonly waiting: Waiter[] = [];
  private failure: Error | null = null;

  constructor(module: WebAssembly.Module) {
    this.worker.onmessage = ({ data }: MessageEvent<string>): void => this.waiting.shift()?.resolve(data);
    this.worker.onerror = (event: ErrorEvent): void => {
      // The engine carries on without this worker, so the page need not hear of it.
      event.preventDefault();
      this.failure = new Error(`its worker failed (${event.message ?? "it could not be started"})`);
      for (const waiter of this.waiting.splice(0)) waiter.reject(this.failure);
    };
    this.worker.postMessage({ task: "cpu", module } satisfies Assignment);
  }

  search(workload: string, work: string): Promise<string> {
    if (this.failure) return Promise.reject(this.failure);
    this.worker.postMessage({ workload, work } satisfies CpuRequest);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.worker.terminate();
  }
}
