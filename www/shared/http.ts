/** Requests and replies, bounded in time and in size. */

const TIMEOUT_MS = 15_000;

/** For a look-up from the page's thread. The engine times its own requests. */
export function get(url: string): Promise<Response> {
  return fetch(url, { credentials: "omit", signal: AbortSignal.timeout(TIMEOUT_MS) });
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
