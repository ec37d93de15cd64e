import { execFileSync } from "node:child_process";
import type { BenchOptions, BenchResult } from "lendwatt";
import type { Page } from "playwright-core";
import { click, PROGRAM } from "../tests/browser/harness";

const ROUNDS = 3;

type Measure = () => number | Promise<number>;
/** The program has other back ends than the package. */
type NativeBenchResult = Omit<BenchResult, "backend"> & { backend: string };

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export function print(what: string, figure: string): void {
  console.log(`${what.padEnd(64)} ${figure}`);
}

export function perSecond(rate: number): string {
  return `${rate.toExponential(2)}/s`;
}

/** Medians of rounds that are interleaved, since a shared machine's speed drifts. */
export async function compare(
  measure: Measure,
  reference: Measure,
): Promise<{ rate: number; reference: number; ratio: number }> {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push({ rate: await measure(), reference: await reference() });
  return {
    rate: median(rounds.map((round) => round.rate)),
    reference: median(rounds.map((round) => round.reference)),
    ratio: median(rounds.map((round) => round.rate / round.reference)),
  };
}

/** A number's square and cube have as many digits as the base, so it is digits a second that compare. */
export async function printOtherBases(rateIn: (base: number) => ReturnType<Measure>): Promise<void> {
  for (const base of [40, 52, 62]) {
    const { rate, ratio } = await compare(
      () => rateIn(base),
      () => rateIn(50),
    );
    print(
      `  base ${base}`,
      `${perSecond(rate)}, ${(2 * base * ratio).toFixed(0)}% of base 50's digits a second`,
    );
  }
}

export function nativeBench(workload: BenchOptions["workload"], ...options: string[]): NativeBenchResult {
  return JSON.parse(execFileSync(PROGRAM, ["bench", workload, "--json", ...options]).toString());
}

/** Clicks Start on a page that has run nothing yet, and times the first rate above zero. */
export async function printFirstRate(page: Page, device: string): Promise<void> {
  const clicked = performance.now();
  await click(page, "Start");
  await page.waitForFunction(() => Number(document.getElementById("rate")?.dataset.rate) > 0);
  print(`Click to first rate, ${device}`, `${Math.round(performance.now() - clicked)} ms`);
}
