/** The worker and the wasm travel inside the script, so that no bundler or host can lose them. */

import gzippedWasm from "lendwatt-wasm-gzip";
import workerSource from "lendwatt-worker-source";
import { badOptions } from "../error";
import type { FileOptions } from "../types";
import { compileOnce, type Runtime } from "./compile";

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

/** Fetching a `data:` URL would be shorter, but a page's `connect-src` may forbid it. */
function unpack(): Promise<ArrayBuffer> {
  const text = atob(gzippedWasm);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
