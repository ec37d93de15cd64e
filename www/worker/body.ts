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
