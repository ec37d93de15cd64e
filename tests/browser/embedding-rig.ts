/** A site developer's project outside the checkout, and a static host for it. */

import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { listen, type Served } from "./harness";

/** What the examples and the manual call their server. */
export const EXAMPLE_SERVER = "http://127.0.0.1:8080";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

export interface Folder extends Disposable {
  path: string;
}

export function temporaryFolder(): Folder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "lendwatt-")));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true }) };
}

export async function run(cwd: string, program: string, ...options: string[]): Promise<string> {
  const done = promisify(execFile)(program, options, { cwd });
  return (await done.catch((error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)))).stdout;
}

export async function install(project: string, ...options: string[]): Promise<void> {
  writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...options);
}

/** Copies an example's files into `folder`, pointed at `server`. */
export function copyExample(name: string, folder: string, server: string): void {
  const copied: string[] = [];
  cpSync(join("examples", name), folder, { recursive: true, filter: (_, to) => copied.push(to) > 0 });
  for (const file of copied.slice(1)) {
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(EXAMPLE_SERVER, server));
  }
}

export interface Hosting {
  /** Such as `/tools/lendwatt`. Nothing is served outside it. */
  under?: string;
  policy?: string;
  /** Pages that are not files, by path. */
  pages?: Record<string, string>;
}

/** It sends no CORS, COOP or COEP headers. */
export function host(folder: string, { under = "", policy, pages = {} }: Hosting = {}): Promise<Served> {
  return listen(({ url = "/" }, response) => {
    const path = new URL(url, "http://host").pathname.replace(/\/$/, "/index.html");
    const file = join(folder, path.slice(under.length));
    const body = pages[path] ?? (path.startsWith(under) && existsSync(file) ? readFileSync(file) : null);
    if (policy) response.setHeader("content-security-policy", policy);
    response.writeHead(body === null ? 404 : 200, { "content-type": TYPES[extname(path)] ?? "text/plain" });
    response.end(body);
  });
}

/** The manual's two policies, so that those are the ones tested. */
export function documentedPolicies(server: string): { selfContained: string; external: string } {
  const manual = readFileSync("docs/embedding.md", "utf8").replaceAll(EXAMPLE_SERVER, server);
  const [selfContained = "", external = ""] = manual.match(/(?<=^Content-Security-Policy: ).*/gm) ?? [];
  return { selfContained, external };
}
