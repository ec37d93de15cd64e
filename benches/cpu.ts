/** One CPU thread against the yardstick. Rounds are interleaved, since a shared CPU's speed drifts. */

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import type { Browser, Page } from "playwright-core";
import { openPage, serve } from "../tests/browser/harness";
import { median, nativeBench, perSecond, print } from "./figures";

const ROUNDS = 3;

const YARDSTICKS = [
  { workload: "nice-detailed", program: "target/yardstick/nice_scalar", count: 20_000_000 },
  { workload: "nice-only", program: "target/yardstick/nice_scalar", count: 20_000_000 },
  { workload: "quantus", program: "target/yardstick/quantus_loop", count: 30_000 },
] as const;

type Measure = () => number | Promise<number>;

export async function cpu(browser: Browser): Promise<void> {
  console.log(cpus()[0]?.model);
  await using server = await serve();
  await using page = await openPage(browser, server.url);
  const widest = nativeBench("quantus", "--backend=cpu", "--threads=1", "--seconds=0.1").kernel;

  for (const { workload, program, count } of YARDSTICKS) {
    for (const kernel of widest === "simd-avx512" ? [widest, "simd-avx2"] : [widest]) {
      await compare(
        `${workload}, ${kernel}`,
        () => nativeBench(workload, `--kernel=${kernel}`, "--threads=1", "--seconds=1").rate,
        () => Number(execFileSync(program)),
      );
    }
    const options = { workload, backend: "cpu", threads: 1, seconds: 1 } as const;
    await compare(
      `${workload}, simd-wasm128`,
      async () => (await page.evaluate((options) => lendwatt.bench(options), options)).rate,
      () => wasmYardstick(page, `${program}.wasm`, count),
    );
  }
}

async function compare(what: string, ours: Measure, yardstick: Measure): Promise<void> {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push({ ours: await ours(), yardstick: await yardstick() });
  print(`One thread, ${what}`, perSecond(median(rounds.map((round) => round.ours))));
  print("  the yardstick", perSecond(median(rounds.map((round) => round.yardstick))));
  print("  times the yardstick", median(rounds.map((round) => round.ours / round.yardstick)).toFixed(1));
}

function wasmYardstick(page: Page, file: string, count: number): Promise<number> {
  const time = async ({ bytes, count }: { bytes: number[]; count: number }): Promise<number> => {
    const { instance } = await WebAssembly.instantiate(new Uint8Array(bytes));
    const scan = instance.exports.scan as (count: number) => number;
    // Short calls first, so that the browser's optimising compiler has taken over.
    for (let call = 0; call < 50; call++) scan(count / 200);
    const began = performance.now();
    scan(count);
    return (1000 * count) / (performance.now() - began);
  };
  return page.evaluate(time, { bytes: [...readFileSync(file)], count });
}
