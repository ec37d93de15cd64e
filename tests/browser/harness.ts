/** Real Chromium against the real program, all on loopback. The benchmarks use this too. */

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { AcceptedField, Status } from "lendwatt";
import { type Browser, type BrowserContext, chromium, type LaunchOptions, type Page } from "playwright-core";

export const PROGRAM = process.env.LENDWATT_PROGRAM ?? "target/release/lendwatt";
const RESULTS_PER_PAGE = 1000;

declare global {
  /** The package, on a page that `openPage` has opened. */
  var lendwatt: typeof import("lendwatt");
}

export interface Served extends AsyncDisposable {
  url: string;
}

type StoredRow = AcceptedField & { id: number; username: string };

export interface Coordinator extends Served {
  pid: number | undefined;
  results(): Promise<StoredRow[]>;
}

export function serve(...options: string[]): Promise<Coordinator> {
  return serveCopyOf(null, ...options);
}

/** Starts from a copy of a data folder, or from none. */
export async function serveCopyOf(folder: string | null, ...options: string[]): Promise<Coordinator> {
  const data = mkdtempSync(join(tmpdir(), "lendwatt-"));
  if (folder) cpSync(folder, data, { recursive: true });
  const server = spawn(PROGRAM, ["serve", "--json", "--listen", "0", "--data", data, ...options], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  if (typeof line !== "string") throw new Error(`lendwatt serve exited with ${line}`);
  const { url } = JSON.parse(line);
  return {
    url,
    pid: server.pid,
    results: () => allResults(url),
    async [Symbol.asyncDispose](): Promise<void> {
      server.kill();
      await exited;
      rmSync(data, { recursive: true });
    },
  };
}

async function allResults(url: string): Promise<StoredRow[]> {
  const rows: StoredRow[] = [];
  for (;;) {
    const page: StoredRow[] = await (await fetch(`${url}/results?after=${rows.at(-1)?.id ?? 0}`)).json();
    rows.push(...page);
    if (page.length < RESULTS_PER_PAGE) return rows;
  }
}

/** Searches every field again, natively: with the reference, unless they are too large for it. */
export async function assertStoredRowsAreRight(server: Coordinator, least: number): Promise<StoredRow[]> {
  const results = await server.results();
  assert.ok(results.length >= Math.max(least, 1));
  for (const { base, start, size, bins, numbers } of results) {
    const backend = Number(size) > 2e5 ? "cpu" : "reference";
    const scan = `scan nice --json --backend ${backend} --base ${base} --start ${start} --size ${size}`;
    // The servers of a test that runs beside this one are in this process, and must go on answering.
    const found = JSON.parse((await promisify(execFile)(PROGRAM, scan.split(" "))).stdout);
    assert.deepEqual(found, { ...found, base, start, size, backend, bins, numbers });
  }
  return results;
}

export async function listen(
  handle: (request: IncomingMessage, response: ServerResponse) => void,
): Promise<Served> {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async [Symbol.asyncDispose](): Promise<void> {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Null if the client has gone before all of it came. */
export function bodyOf(request: IncomingMessage): Promise<Buffer<ArrayBuffer> | null> {
  return request.toArray().then(
    (chunks) => Buffer.concat(chunks),
    () => null,
  );
}

/** Passes requests on to `target`, each after `before` has settled. `after` sees each reply's headers and body. */
export function proxy(
  target: string,
  before: (path: string, body: string) => Promise<unknown>,
  after?: (path: string, reply: string) => void,
): Promise<Served> {
  return listen(async (request, response) => {
    const { method, url = "/" } = request;
    // A client that takes this for its HTTP proxy names the server too.
    const path = url.replace(/^http:\/\/[^/]+/, "");
    const sent = await bodyOf(request);
    if (sent === null) return;
    try {
      await before(path, String(sent));
      const ours = Object.entries(request.headers).filter(([name]) => name.startsWith("lendwatt-"));
      const reply = await fetch(target + path, {
        method,
        // `fetch` would unpack a compressed body but keep the header that says it is compressed.
        headers: { ...Object.fromEntries(ours), "accept-encoding": "identity" },
        body: sent.length ? sent : null,
      });
      const body = Buffer.from(await reply.arrayBuffer());
      after?.(path, `${[...reply.headers]}\n${body}`);
      response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(body);
    } catch {
      response.destroy();
    }
  });
}

/** With `webGpu`, a machine without a GPU gets a software adapter. */
export function launchOptions({ webGpu }: { webGpu: boolean }): LaunchOptions {
  return {
    executablePath: process.env.CHROMIUM,
    args: [
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      // Even so it calls home, for autofill and accounts. This leaves it only loopback.
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*, EXCLUDE ::1",
      ...(webGpu ? ["--enable-unsafe-webgpu"] : []),
    ],
  };
}

export function launch(wanted: { webGpu: boolean }): Promise<Browser> {
  return chromium.launch(launchOptions(wanted));
}

/**
 * `workerPrelude` is script that runs first in every worker, to watch it or to break it. The pages of one
 * context share their storage, as tabs do.
 */
export async function openPage(
  browser: Browser | BrowserContext,
  url: string,
  workerPrelude: string = "",
): Promise<Page> {
  const page = await browser.newPage();
  // Only so that a broken test fails and does not hang. On a busy machine some waits take over a minute.
  page.setDefaultTimeout(240_000);
  // tsx names functions through this helper, in code that is sent to the page too.
  await page.addInitScript(`globalThis.__name = (named) => named;
    globalThis.Blob = class extends Blob {
      constructor(parts, options) {
        const isScript = options?.type === "text/javascript";
        super(isScript ? [${JSON.stringify(`{${workerPrelude}};`)}, ...parts] : parts, options);
      }
    };`);
  await page.goto(url);
  await page.evaluate(`import("/lendwatt.js").then((module) => { globalThis.lendwatt = module; })`);
  return page;
}

export async function click(page: Page, button: string): Promise<void> {
  await page.getByRole("button", { name: button, exact: true }).click();
}

export async function untilText(page: Page, selector: string, text: RegExp): Promise<void> {
  await page.locator(selector, { hasText: text }).waitFor();
}

export async function untilState(page: Page, state: Status["state"]): Promise<void> {
  await page.waitForSelector(`#state[data-state=${state}]`);
}

export async function digitsIn(page: Page, selector: string): Promise<string | undefined> {
  return (await page.textContent(selector))?.replaceAll(",", "");
}

export async function acceptedOn(page: Page): Promise<number> {
  return Number(await digitsIn(page, "#accepted"));
}

export async function untilAccepted(page: Page, fields: number): Promise<void> {
  const outcome = await page.waitForFunction(
    (fields) => {
      const text = (id: string): string => document.getElementById(id)?.textContent ?? "";
      return text("error") || Number(text("accepted").replaceAll(",", "")) >= fields;
    },
    fields,
    { polling: 50 },
  );
  const error = await outcome.jsonValue();
  if (typeof error === "string") throw new Error(`the page failed: ${error}`);
}
