/** What the wasm borrows from JavaScript. Its other half is `src/web/host.rs`. */

import { describeAdapter } from "../shared/adapter";
import type { Brief, Task } from "../shared/protocol";
import { CpuWorker } from "./cpu-worker";
import { Network } from "./network";
import { report, reportFailure } from "./report";
import { Store } from "./store";

export class Host {
  readonly task: Task;
  readonly workload: string;
  readonly backend: string;
  readonly threads: number | undefined;
  readonly cores: number = navigator.hardwareConcurrency;
  readonly store: Store = new Store();
  readonly network: Network;

  constructor(private readonly brief: Brief) {
    this.task = brief.task;
    this.network = new Network(brief.isServerUnnamed ?? false);
    this.workload = brief.workload ?? "";
    this.backend = brief.device.backend;
    this.threads = brief.device.threads;
  }

  option(name: string): string | undefined {
    return this.brief.options[name];
  }

  emit(kind: "status" | "result", json: string): void {
    report({ kind, json });
  }

  fail(message: string): void {
    reportFailure("failed", message);
  }

  async nameUsableAdapter(): Promise<string> {
    const { name, isSoftware } = await describeAdapter();
    if (isSoftware && !this.brief.device.allowSoftware) {
      throw new Error(`its adapter, ${name}, is a software renderer, which is slower than the CPU`);
    }
    return name;
  }

  startCpuWorker(): CpuWorker {
    return new CpuWorker();
  }
}
