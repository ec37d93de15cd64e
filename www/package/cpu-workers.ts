import type { Assignment } from "../shared/protocol";
import type { Runtime } from "./loaders/compile";
import { startWorker } from "./worker";

/**
 * One engine's CPU workers, which talk to it directly. The engine does not start them itself, because
 * Chromium never frees a worker that is ended while a worker of its own is starting.
 */
export class CpuWorkers {
  private readonly workers: Map<number, Worker> = new Map();

  constructor(private readonly runtime: Runtime) {}

  start(id: number, port: MessagePort): void {
    const worker = startWorker(this.runtime.workerUrl, "lendwatt-cpu");
    // The engine hears of it and carries on, so the page need not.
    worker.onerror = (event: ErrorEvent): void => event.preventDefault();
    worker.postMessage({ task: "cpu", module: this.runtime.module, port } satisfies Assignment, [port]);
    this.workers.set(id, worker);
  }

  stop(id: number): void {
    this.workers.get(id)?.terminate();
    this.workers.delete(id);
  }

  stopAll(): void {
    for (const id of this.workers.keys()) this.stop(id);
  }
}
