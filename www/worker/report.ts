import type { Report } from "../shared/protocol";

/** Tells the page's thread. The wasm posts most reports itself. */
export function report(message: Report): void {
  self.postMessage(message);
}
