/** Requests and replies, bounded in time and in size. */

import { UNREACHABLE } from "../generated/constants";
import { ForbiddenByPolicy, fetchUnderPolicy } from "./policy";
import type { RequestTrouble } from "./reason";

const TIMEOUT_MS = 15_000;
const LONGEST_DELAY_MS = 30_000;

const CHECK_THE_ADDRESS = "Check that the address is a Lendwatt server’s";

/** Its message is a clause that names the cause and the cure. */
export class RequestFailure extends Error {
  constructor(
    readonly kind: "unreachable" | "forbidden" | "timed-out" | "busy" | "refused" | "not-json",
    message: string,
    readonly status: number | null = null,
  ) {
    super(message);
  }

  get trouble(): RequestTrouble {
    if (this.kind === "timed-out" || this.kind === "forbidden") return "unreachable";
    return this.kind === "not-json" || this.status === 404 ? "wrong-address" : this.kind;
  }

  get mayPass(): boolean {
    return this.kind === "unreachable" || this.kind === "timed-out" || this.kind === "busy";
  }
}

/** How long to wait after this many failures in a row, in milliseconds. It is spread, so that pages do not ask together. */
export function retryDelay(failures: number): number {
  return Math.min(500 * 2 ** failures, LONGEST_DELAY_MS) * (1 + Math.random());
}

/** For a look-up from the page's thread. It throws a `RequestFailure`. */
export async function getJson(url: string): Promise<unknown> {
  const text = await get(url).then(readSuccess, (error: Error) => {
    if (error instanceof ForbiddenByPolicy) throw new RequestFailure("forbidden", error.message);
    throw error.name === "TimeoutError"
      ? new RequestFailure(
          "timed-out",
          `the server did not answer in time. It may be busy. ${CHECK_THE_ADDRESS}`,
        )
      : new RequestFailure("unreachable", UNREACHABLE);
  });
  try {
    return JSON.parse(text);
  } catch {
    throw new RequestFailure(
      "not-json",
      `a web page came in place of the server’s reply. ${CHECK_THE_ADDRESS}, and that the network needs no login`,
    );
  }
}

async function readSuccess(response: Response): Promise<string> {
  const { ok, status } = response;
  if (status === 408 || status === 429 || status >= 500) {
    throw new RequestFailure("busy", "the server is busy or restarting", status);
  }
  if (!ok) {
    const message = `the server ${status === 404 ? "has no such service" : "refused the request"}. ${CHECK_THE_ADDRESS}, and that no proxy blocks it`;
    throw new RequestFailure("refused", message, status);
  }
  return readText(response).catch(({ message }: Error) => {
    throw new RequestFailure("unreachable", message);
  });
}

function get(url: string): Promise<Response> {
  return fetchUnderPolicy(url, { credentials: "omit", signal: AbortSignal.timeout(TIMEOUT_MS) });
}

/** A reply's text. An endless one must not fill the memory. */
export async function readText(response: Response, maxBytes: number = 2 ** 20): Promise<string> {
  let bytes = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream): void {
      bytes += chunk.length;
      if (bytes > maxBytes) stream.error();
      else stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(limit)).text().catch(() => {
    throw new Error(
      bytes > maxBytes ? `the reply was longer than ${maxBytes} bytes` : "the reply was cut off",
    );
  });
}
