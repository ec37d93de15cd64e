/** The functions of `src/worker/lib.rs`, as wasm-bindgen wraps them. */
declare module "lendwatt-wasm" {
  type Host = import("../shared/protocol").TaskSpec & {
    store: import("./store").Store;
    describeAdapter: typeof import("../shared/adapter").describeAdapter;
  };

  export function initSync(source: { module: WebAssembly.Module }): void;
  export class Controls {
    order(command: string, intensity: number, threads: number | undefined): void;
    tryNow(): void;
  }
  export function work(host: Host, controls: Controls): Promise<unknown>;
  export function searchOnCpu(workload: string, work: unknown): unknown;
}
