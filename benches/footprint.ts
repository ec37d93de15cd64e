/** What the page and the package cost a visitor: bytes to download, time to start, and memory. */

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { openPage, serve, untilAccepted } from "../tests/browser/harness";
import { print, printFirstRate } from "./figures";

const KEEP_MEMORY = `WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...parts) { super(...parts); globalThis.wasmMemory = this.exports.memory; }
}`;

export async function footprint(browser: Browser): Promise<void> {
  printSize("All that the page loads", [
    "dist/index.html",
    "dist/page.css",
    "dist/page.js",
    "dist/lendwatt.js",
  ]);
  printSize("lendwatt", ["lib/lendwatt.js"]);
  printSize("lendwatt/nice", ["lib/nice.js"]);
  printSize("lendwatt/external, with its files", ["lib/external.js", "lib/worker.js", "lib/lendwatt.wasm"]);

  for (const backend of ["cpu", "webgpu"]) {
    await using server = await serve("--field-size=1e5");
    await using page = await openPage(
      browser,
      `${server.url}/?backend=${backend}&allowSoftware`,
      KEEP_MEMORY,
    );
    await printFirstRate(page, backend);
    for (const fields of [100, 1100]) {
      await untilAccepted(page, fields);
      print(`  the largest worker's wasm memory after ${fields} fields`, await largestWasmMemory(page));
    }
  }
  for (const backend of ["cpu", "webgpu"]) {
    await using server = await serve("--base=60", "--field-size=1e17");
    await using page = await openPage(
      browser,
      `${server.url}/?mode=niceonly&backend=${backend}&allowSoftware`,
      KEEP_MEMORY,
    );
    await printFirstRate(page, `nice-only, ${backend}`);
    await page.waitForTimeout(5000);
    print("  the largest worker's wasm memory, on a field of 1e17", await largestWasmMemory(page));
  }
}

function printSize(what: string, files: string[]): void {
  const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length, 0);
  print(`${what}, gzipped`, `${Math.round(bytes / 1000)} kB`);
}

async function largestWasmMemory(page: Page): Promise<string> {
  const sizes = page.workers().map((worker) => worker.evaluate<number>("wasmMemory.buffer.byteLength"));
  return `${(Math.max(...(await Promise.all(sizes))) / 1e6).toFixed(1)} MB`;
}
