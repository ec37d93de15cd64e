import { LendwattError } from "../../shared/error";

/** What starting a worker takes. */
export interface Runtime {
  module: WebAssembly.Module;
  workerUrl: string;
}

/** `(module)` */
const EMPTY_MODULE = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);

const modules = new Map<string, Promise<WebAssembly.Module>>();

/** Every worker on the page is handed the same module. A failure is not kept. */
export function compileOnce(name: string, read: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
  const module = modules.get(name) ?? compile(name, read);
  modules.set(name, module);
  module.catch(() => modules.delete(name));
  return module;
}

async function compile(name: string, read: () => Promise<BufferSource>): Promise<WebAssembly.Module> {
  // Only a policy refuses this one. It is asked first, since unpacking the real one takes WebAssembly too.
  await WebAssembly.instantiate(EMPTY_MODULE).catch((cause: Error) => {
    throw new LendwattError(
      "wasm-blocked",
      "WebAssembly is blocked. Add 'wasm-unsafe-eval' to script-src in the page's Content-Security-Policy.",
      { cause },
    );
  });
  return WebAssembly.compile(await read()).catch((cause: Error) => {
    throw new LendwattError("failed", `${name} is not WebAssembly that this browser can run.`, { cause });
  });
}
