import { LendwattError } from "../error";

/** What starting a worker takes. */
export interface Runtime {
  module: WebAssembly.Module;
  workerUrl: string;
}

/** `(module (func (result v128) (i8x16.splat (i32.const 0))))` */
const TINY_SIMD_MODULE = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
]);

const modules = new Map<string, Promise<WebAssembly.Module>>();

export function hasWasmSimd(): boolean {
  return globalThis.WebAssembly?.validate(TINY_SIMD_MODULE) ?? false;
}

/** Every worker on the page is handed the same module. A failure is not kept. */
export function compileOnce(name: string, read: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
  const module = modules.get(name) ?? compile(name, read);
  modules.set(name, module);
  module.catch(() => modules.delete(name));
  return module;
}

async function compile(name: string, read: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
  if (!hasWasmSimd()) {
    throw new LendwattError(
      "unsupported-browser",
      "This browser has no WebAssembly SIMD. Use a current Chrome, Edge, Firefox or Safari, outside any lockdown mode.",
    );
  }
  const bytes = await read();
  return WebAssembly.compile(bytes).catch((cause: Error) => {
    // A policy forbids compiling, but not validating.
    throw WebAssembly.validate(bytes)
      ? new LendwattError(
          "wasm-blocked",
          "WebAssembly is blocked. Add 'wasm-unsafe-eval' to script-src in the page's Content-Security-Policy.",
          { cause },
        )
      : new LendwattError("failed", `${name} is not WebAssembly that this browser can run.`, { cause });
  });
}
