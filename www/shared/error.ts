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

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown; mayPass?: boolean },
  ) {
    super(message, options);
    this.mayPass = options?.mayPass ?? false;
  }
}

export function badOptions(message: string): LendwattError {
  return new LendwattError("bad-options", message);
}
