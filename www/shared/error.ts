export type ErrorCode =
  | "bad-options"
  | "no-consent"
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

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

export function badOptions(message: string): LendwattError {
  return new LendwattError("bad-options", message);
}
