import type { ErrorCode } from "../shared/error";
import type { Report } from "../shared/protocol";

/** Tells the page's thread. */
export function report(message: Report): void {
  self.postMessage(message, { transfer: message.kind === "hire" ? [message.port] : [] });
}

export function reportFailure(code: ErrorCode, message: string): void {
  report({ kind: "failure", code, message });
}
