/** The functions of `src/web/main.rs`, as wasm-bindgen wraps them. They throw strings. */
declare module "lendwatt-wasm" {
  type Host = import("./host").Host;

  export function initSync(source: { module: WebAssembly.Module }): void;
  export class Controls {
    send(commandJson: string): void;
  }
  export function contribute(host: Host, options: string, controls: Controls): Promise<void>;
  export function scan(host: Host, options: string): Promise<string>;
  export function bench(host: Host, options: string): Promise<string>;
  export function searchOnCpu(workload: string, work: string): string;
}
