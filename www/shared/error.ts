import type { ErrorReason } from "./reason.js";

export type ErrorCode =
  | "bad-options"
  | "no-consent"
  | "page-left"
  | "worker-blocked"
  | "wasm-blocked"
  | "server-blocked"
  | "cors"
  | "mixed-content"
  | "insecure-origin"
  | "unsupported-browser"
  | "failed";

/** The `code` is for programs. The message names the cause and, where there is one, the cure. */
export class LendwattError extends Error {
  override readonly name = "LendwattError";
  /** Nothing need be wrong with the settings: the same call may work later. */
  readonly mayPass: boolean;
  /** For `failed`, what went wrong, where that is known. */
  readonly reason: ErrorReason | null;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown; mayPass?: boolean; reason?: ErrorReason },
  ) {
    super(message, options);
    this.mayPass = options?.mayPass ?? false;
    this.reason = options?.reason ?? null;
  }
}

export function badOptions(message: string): LendwattError {
  return new LendwattError("bad-options", message);
}
