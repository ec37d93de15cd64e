import { LendwattError } from "../../shared/error";

/** What starting a worker takes. */
export interface Runtime {
  module: WebAssembly.Module;
  workerUrl: string;
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

/** Every worker on the page is handed the same module. A failure is not kept. */
export function compileOnce(name: string, read: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
  const module = modules.get(name) ?? compile(name, read);
  modules.set(name, module);
  module.catch(() => modules.delete(name));
  return module;
}

async function compile(name: string, read: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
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
