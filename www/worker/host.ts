/** What the wasm borrows from JavaScript. Its other half is `src/web/host.rs`. */

import type { ErrorCode } from "../package/error";
import { describeAdapter } from "./adapter";
import { CpuWorker } from "./cpu-worker";
import { Network } from "./network";
import type { Report } from "./protocol";
import { Store } from "./store";

export function report(message: Report): void {
  self.postMessage(message);
}

export function reportFailure(code: ErrorCode, message: string): void {
  report({ kind: "failure", code, message });
}

export class Host {
  readonly cores: number = navigator.hardwareConcurrency;
  readonly store: Store = new Store();
  readonly network: Network = new Network(reportFailure);
  readonly describeAdapter: typeof describeAdapter = describeAdapter;

  constructor(private readonly module: WebAssembly.Module) {}

  emit(kind: "status" | "result" | "failure", json: string): void {
    if (kind === "failure") reportFailure("failed", JSON.parse(json));
    else report({ kind, json });
  }

  startCpuWorker(): CpuWorker {
    return new CpuWorker(this.module);
  }

  recall(key: string): Promise<string | undefined> {
    return this.store.read(key);
  }

  remember(key: string, value: string): Promise<void> {
    return this.store.write(key, value);
  }
}
