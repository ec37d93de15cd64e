/** The worker and the wasm travel inside the script, so that no bundler or host can lose them. */

import packedWasm from "lendwatt-wasm-xz";
import workerSource from "lendwatt-worker-source";
import { badOptions } from "../../shared/error";
import type { FileOptions } from "../types";
import { compileOnce, type Runtime } from "./compile";

/** A multiple of four, as base64 needs. */
const SLICE_CHARS = 32_768;

/** A blob, because a page may not start a worker from another origin's script. */
let workerUrl: string | undefined;

export function loaderFor(files: FileOptions): () => Promise<Runtime> {
  if (files.workerUrl !== undefined || files.wasmUrl !== undefined) {
    throw badOptions('workerUrl and wasmUrl are for "lendwatt/external". Import that, or leave them out.');
  }
  return async () => {
    const module = await compileOnce("The built-in module", unpack);
    workerUrl ??= URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
    return { module, workerUrl };
  };
}

async function unpack(): Promise<ArrayBuffer> {
  // Not before it is needed, since it cannot be loaded where there are no streams, as in a site's unit tests.
  const { XzReadableStream } = await import("xz-decompress");
  return new Response(new XzReadableStream(packedSlices())).arrayBuffer();
}

/**
 * A slice in each task, so that the page stays responsive. Fetching a `data:` URL would be shorter, but a
 * page's `connect-src` may forbid it.
 */
function packedSlices(): ReadableStream<Uint8Array> {
  let offset = 0;
  return new ReadableStream({
    async pull(stream): Promise<void> {
      await nextTask();
      const text = atob(packedWasm.slice(offset, offset + SLICE_CHARS));
      stream.enqueue(Uint8Array.from(text, (character) => character.charCodeAt(0)));
      offset += SLICE_CHARS;
      if (offset >= packedWasm.length) stream.close();
    },
  });
}

/** A timer would take a second in a hidden tab. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}
