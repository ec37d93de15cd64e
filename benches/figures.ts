import { execFileSync } from "node:child_process";
import type { BenchOptions, BenchResult } from "lendwatt";
import type { Page } from "playwright-core";
import { click, PROGRAM } from "../tests/browser/harness";

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export function print(what: string, figure: string): void {
  console.log(`${what.padEnd(64)} ${figure}`);
}

export function perSecond(rate: number): string {
  return `${rate.toExponential(2)}/s`;
}

export function nativeBench(workload: BenchOptions["workload"], ...options: string[]): BenchResult {
  return JSON.parse(execFileSync(PROGRAM, ["bench", workload, "--json", ...options]).toString());
}

/** Clicks Start on a page that has run nothing yet, and times the first rate above zero. */
export async function printFirstRate(page: Page, device: string): Promise<void> {
  const clicked = performance.now();
  await click(page, "Start");
  await page.waitForFunction(() => Number(document.getElementById("rate")?.dataset.rate) > 0);
  print(`Click to first rate, ${device}`, `${Math.round(performance.now() - clicked)} ms`);
}
