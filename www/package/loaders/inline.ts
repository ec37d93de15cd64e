/** The worker and the wasm travel inside the script, so that no bundler or host can lose them. */

import { Decompress } from "fzstd";
import packedWasm from "lendwatt-wasm-zstd";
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

/**
 * A slice in each task, so that the page stays responsive. Fetching a `data:` URL would be shorter, but a
 * page's `connect-src` may forbid it.
 */
async function unpack(): Promise<ArrayBuffer> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const decoder = new Decompress((part) => parts.push(part.slice()));
  for (let offset = 0; offset < packedWasm.length; offset += SLICE_CHARS) {
    await nextTask();
    const text = atob(packedWasm.slice(offset, offset + SLICE_CHARS));
    decoder.push(
      Uint8Array.from(text, (character) => character.charCodeAt(0)),
      offset + SLICE_CHARS >= packedWasm.length,
    );
  }
  return new Blob(parts).arrayBuffer();
}

/** A timer would take a second in a hidden tab. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}
