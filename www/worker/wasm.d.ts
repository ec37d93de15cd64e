/** The functions of `src/web/lib.rs`, as wasm-bindgen wraps them. They throw a RangeError for bad options, and otherwise a string. */
declare module "lendwatt-wasm" {
  type Host = import("./host").Host;

  export function initSync(source: { module: WebAssembly.Module }): void;
  export class Controls {
    order(command: string, intensity: number, threads: number | undefined): void;
    tryNow(): void;
  }
  export function work(host: Host, controls: Controls): Promise<string>;
  export function probe(host: Host): Promise<string>;
  export function searchOnCpu(workload: string, work: string): string;
}
