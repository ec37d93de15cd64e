import { LendwattError } from "../shared/error";

/** `(module (func (result v128) (i8x16.splat (i32.const 0))))` */
const TINY_SIMD_MODULE = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
]);

const NEEDS: Record<string, () => unknown> = {
  "WebAssembly SIMD": () => globalThis.WebAssembly?.validate(TINY_SIMD_MODULE),
  "AbortSignal.any": () => AbortSignal.any,
};

/** `what` is such as `scan()`. */
export function requireBrowser(what: string): void {
  if (globalThis.document) return;
  throw new LendwattError(
    "unsupported-browser",
    `${what} needs a browser's page. Anywhere else, such as in Node, run the lendwatt program.`,
  );
}

/** Call it before any of them is used, or an old browser gets a TypeError that names no cure. */
export function requireCurrentBrowser(): void {
  // A server that renders the page may create a contributor, and cannot start it.
  if (!globalThis.document) return;
  for (const [name, isPresent] of Object.entries(NEEDS)) {
    if (isPresent()) continue;
    throw new LendwattError(
      "unsupported-browser",
      `This browser has no ${name}. Use a current Chrome, Edge, Firefox or Safari, outside any lockdown mode.`,
    );
  }
}
