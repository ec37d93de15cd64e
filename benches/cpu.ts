/** One CPU thread against the yardstick, against two threads, and in other bases. */

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import type { BenchOptions } from "lendwatt";
import type { Browser, Page } from "playwright-core";
import { openPage, serve } from "../tests/browser/harness";
import { compare, nativeBench, perSecond, print, printOtherBases } from "./figures";

const YARDSTICKS = [
  { workload: "nice-detailed", program: "target/yardstick/nice_scalar", count: 20_000_000 },
  { workload: "nice-only", program: "target/yardstick/nice_scalar", count: 20_000_000 },
  { workload: "quantus", program: "target/yardstick/quantus_loop", count: 30_000 },
] as const;

/** One way to run the CPU kernels. */
interface Path {
  kernel: string;
  rate(workload: BenchOptions["workload"], threads: number, base?: number): number | Promise<number>;
  yardstick(program: string, count: number): number | Promise<number>;
}

export async function cpu(browser: Browser): Promise<void> {
  console.log(cpus()[0]?.model);
  await using server = await serve();
  await using page = await openPage(browser, server.url);
  const widest = nativeBench("quantus", "--backend=cpu", "--threads=1", "--seconds=0.1").kernel;
  const kernels = widest === "simd-avx512" ? [widest, "simd-avx2"] : [widest];

  for (const path of [...kernels.map(nativePath), wasmPath(page)]) {
    for (const { workload, program, count } of YARDSTICKS) {
      const oneThread = (base?: number) => path.rate(workload, 1, base);
      const { rate, reference, ratio } = await compare(oneThread, () => path.yardstick(program, count));
      print(`One thread, ${workload}, ${path.kernel}`, perSecond(rate));
      print("  times the yardstick", `${ratio.toFixed(1)}, of ${perSecond(reference)}`);
      const two = await compare(() => path.rate(workload, 2), oneThread);
      print("  two threads, times one", two.ratio.toFixed(2));
      if (workload === "nice-detailed") await printOtherBases(oneThread);
    }
  }
}

function nativePath(kernel: string): Path {
  return {
    kernel,
    rate: (workload, threads, base) => {
      const options = [`--kernel=${kernel}`, `--threads=${threads}`, "--seconds=1"];
      return nativeBench(workload, ...options, ...(base ? [`--base=${base}`] : [])).rate;
    },
    yardstick: (program) => Number(execFileSync(program)),
  };
}

function wasmPath(page: Page): Path {
  return {
    kernel: "simd-wasm128",
    rate: async (workload, threads, base) => {
      const options = { workload, backend: "cpu", threads, seconds: 1, ...(base && { base }) } as const;
      return (await page.evaluate((options) => lendwatt.bench(options), options)).rate;
    },
    yardstick: (program, count) => wasmYardstick(page, `${program}.wasm`, count),
  };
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
