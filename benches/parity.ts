/** Searches the same mid-out slices on every path, and fails unless all give the same counts and checksum. */

import { execFileSync } from "node:child_process";
import type { MidoutScanResult } from "lendwatt";
import type { Browser } from "playwright-core";
import { openPage, PROGRAM, serve } from "../tests/browser/harness";
import { nativeBench, print } from "./figures";

const BASE = 64;
const FIRST_SLICE = 471_662_592;
const SLICES_IN_A_PUBLIC_FIELD = 4096;
const SLICES_FOR_A_CPU = 4;

export async function parity(browser: Browser): Promise<void> {
  const { backend } = nativeBench("nice-midout", "--seconds=0.1");
  if (backend === "cpu") {
    print("Parity of a whole field", "not run, since there is no GPU");
    await compare(browser, SLICES_FOR_A_CPU, ["cpu"], "cpu");
    return;
  }
  const gpuBackends = backend === "cuda" ? ["cuda", "vulkan"] : [backend];
  await compare(browser, SLICES_FOR_A_CPU, ["cpu", ...gpuBackends], "cpu");
  await compare(browser, SLICES_IN_A_PUBLIC_FIELD, gpuBackends, "webgpu");
}

async function compare(
  browser: Browser,
  count: number,
  nativeBackends: string[],
  browserBackend: "cpu" | "webgpu",
): Promise<void> {
  const answers = new Set<string>();
  const note = (path: string, { survivors, checked, checksum }: MidoutScanResult): void => {
    const answer = `${survivors} survivors, ${checked} checked, checksum ${checksum}`;
    print(`${count} slices of base ${BASE}, ${path}`, answer);
    answers.add(answer);
  };
  for (const backend of nativeBackends) note(backend, scanNatively(count, backend));
  note(`Chromium, ${browserBackend}`, await scanInBrowser(browser, count, browserBackend));
  if (answers.size > 1) throw new Error(`The paths disagree about ${count} slices from ${FIRST_SLICE}.`);
}

function scanNatively(count: number, backend: string): MidoutScanResult {
  const options = [`--base=${BASE}`, `--slice=${FIRST_SLICE}`, `--count=${count}`, `--backend=${backend}`];
  return JSON.parse(execFileSync(PROGRAM, ["scan", "nice", "midout", "--json", ...options]).toString());
}

async function scanInBrowser(
  browser: Browser,
  count: number,
  backend: "cpu" | "webgpu",
): Promise<MidoutScanResult> {
  await using server = await serve();
  await using page = await openPage(browser, server.url);
  const options = {
    workload: "nice",
    mode: "midout",
    base: BASE,
    slice: FIRST_SLICE,
    count,
    backend,
  } as const;
  return await page.evaluate((options) => lendwatt.scan(options), options);
}
