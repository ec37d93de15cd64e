/** The worker and the wasm are files, for pages whose policy allows no `blob:` workers. */

import { parseUrl, refuseMixedContent } from "../../shared/address";
import { badOptions, LendwattError } from "../../shared/error";
import { ForbiddenByPolicy, fetchUnderPolicy } from "../../shared/policy";
import type { FileOptions } from "../types";
import { compileOnce, type Runtime } from "./compile";

export function loaderFor(files: FileOptions): () => Promise<Runtime> {
  // Bundlers recognise this form, and copy the files.
  const worker = locate("workerUrl", files.workerUrl ?? new URL("./worker.js", import.meta.url));
  const wasm = locate("wasmUrl", files.wasmUrl ?? new URL("./lendwatt.wasm", import.meta.url));
  if (globalThis.location && worker.origin !== location.origin) {
    throw badOptions(
      `workerUrl must be on the page's own origin, not ${worker.origin}. Copy worker.js there.`,
    );
  }
  return async () => ({ module: await compileOnce(wasm.href, () => download(wasm)), workerUrl: worker.href });
}

function locate(option: string, address: string | URL): URL {
  const url = parseUrl(address, globalThis.document?.baseURI);
  if (!url) throw badOptions(`${option} must be a URL, not "${address}".`);
  refuseMixedContent(url);
  return url;
}

async function download(url: URL): Promise<ArrayBuffer> {
  try {
    const response = await fetchUnderPolicy(url);
    if (!response.ok)
      throw new Error(response.status === 404 ? "there is no such file" : "its server did not send it");
    return await response.arrayBuffer();
  } catch (cause) {
    if (cause instanceof ForbiddenByPolicy) {
      throw new LendwattError("wasm-blocked", `${url} could not be fetched: ${cause.message}.`, { cause });
    }
    throw new LendwattError(
      "wasm-blocked",
      `${url} could not be fetched (${(cause as Error).message}). Check wasmUrl and, on another origin, its CORS headers.`,
      { cause },
    );
  }
}
