import type { CpuReply, CpuRequest } from "../shared/protocol";
import { report } from "./report";

interface Waiter {
  resolve(findings: string): void;
  reject(error: Error): void;
}

let hired = 0;

/** The engine's handle on one CPU worker, which the page's thread starts for it. It answers requests in order. */
export class CpuWorker {
  private readonly id: number = ++hired;
  private readonly port: MessagePort;
  private readonly waiting: Waiter[] = [];
  private failure: Error | null = null;

  constructor() {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    this.port.onmessage = ({ data }: MessageEvent<CpuReply>): void => {
      if ("failure" in data) this.fail(data.failure);
      else this.waiting.shift()?.resolve(data.findings);
    };
    report({ kind: "hire", id: this.id, port: port2 });
  }

  search(workload: string, work: string): Promise<string> {
    if (this.failure) return Promise.reject(this.failure);
    this.port.postMessage({ workload, work } satisfies CpuRequest);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.port.close();
    report({ kind: "dismiss", id: this.id });
  }

  private fail(why: string): void {
    this.close();
    this.failure = new Error(`its worker failed (${why})`);
    for (const waiter of this.waiting.splice(0)) waiter.reject(this.failure);
  }
}
