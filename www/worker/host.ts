/** What the wasm borrows from JavaScript. Its other half is `src/web/host.rs`. */

import { createStore, get, set } from "idb-keyval";
import { CpuWorker } from "./cpu-worker";
import type { Report } from "./protocol";

/** The name carries the format's version. */
const memory = createStore("lendwatt-memory-1", "facts");

interface AdapterDescription {
  name: string;
  isSoftware: boolean;
}

export class Host {
  readonly cores: number = navigator.hardwareConcurrency;

  constructor(private readonly module: WebAssembly.Module) {}

  emit(kind: Report["kind"], json: string): void {
    self.postMessage({ kind, json } satisfies Report);
  }

  async describeAdapter(): Promise<AdapterDescription> {
    if (!navigator.gpu) {
      throw new Error(isSecureContext ? "this browser does not have it" : "it needs HTTPS or localhost");
    }
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new Error("the browser offers no adapter");
    const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
    return {
      name: description || `${vendor} ${architecture}`.trim() || "the GPU",
      isSoftware: isFallbackAdapter || architecture === "swiftshader",
    };
  }

  startCpuWorker(): CpuWorker {
    return new CpuWorker(this.module);
  }

  recall(key: string): Promise<string | undefined> {
    return get(key, memory);
  }

  remember(key: string, value: string): Promise<void> {
    return set(key, value, memory);
  }
}
