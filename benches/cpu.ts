/** One CPU thread against the yardstick. Rounds are interleaved, since a shared CPU's speed drifts. */

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import type { Browser, Page } from "playwright-core";
import { openPage, serve } from "../tests/browser/harness";
import { median, nativeBench, perSecond, print } from "./figures";

const ROUNDS = 5;
const YARDSTICK = "target/yardstick/nice_scalar";

type Measure = () => number | Promise<number>;

export async function cpu(browser: Browser): Promise<void> {
  console.log(cpus()[0]?.model);
  const widest = nativeBench("--backend=cpu", "--threads=1", "--seconds=0.1").kernel;
  for (const kernel of widest === "simd-avx512" ? [widest, "simd-avx2"] : [widest]) {
    await compare(
      kernel,
      () => nativeBench(`--kernel=${kernel}`, "--threads=1", "--seconds=1.5").rate,
      () => Number(execFileSync(YARDSTICK)),
    );
  }

  await using server = await serve();
  await using page = await openPage(browser, server.url);
  const options = { workload: "nice-detailed", backend: "cpu", threads: 1, seconds: 1.5 } as const;
  await compare(
    "simd-wasm128",
    async () => (await page.evaluate((options) => lendwatt.bench(options), options)).rate,
    () => wasmYardstick(page),
  );
}

async function compare(kernel: string, ours: Measure, yardstick: Measure): Promise<void> {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push({ ours: await ours(), yardstick: await yardstick() });
  print(`One thread, ${kernel}`, perSecond(median(rounds.map((round) => round.ours))));
  print("  the yardstick", perSecond(median(rounds.map((round) => round.yardstick))));
  print("  times the yardstick", median(rounds.map((round) => round.ours / round.yardstick)).toFixed(1));
}

function wasmYardstick(page: Page): Promise<number> {
  return page.evaluate(
    async (bytes) => {
      const { instance } = await WebAssembly.instantiate(new Uint8Array(bytes));
      const scan = instance.exports.scan as (count: number) => number;
      // Short calls first, so that the browser's optimising compiler has taken over.
      for (let call = 0; call < 50; call++) scan(131_072);
      const [count, began] = [20_000_000, performance.now()];
      scan(count);
      return (1000 * count) / (performance.now() - began);
    },
    [...readFileSync(`${YARDSTICK}.wasm`)],
  );
}
