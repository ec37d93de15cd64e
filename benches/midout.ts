/** The mid-out search over random slices: natively beside consecutive fields, and in the browser. */

import type { Browser } from "playwright-core";
import { openPage, serve } from "../tests/browser/harness";
import { compare, nativeBench, perSecond, print } from "./figures";

const BASES = [40, 45, 50, 52, 54, 58, 60, 62, 64, 65, 68, 69, 70];

export async function midout(browser: Browser): Promise<void> {
  const usual = nativeBench("nice-midout", "--seconds=0.1");
  const oneThread = nativeBench("nice-midout", "--backend=cpu", "--threads=1", "--seconds=0.1").kernel;
  const cpuKernels = oneThread === "simd-avx512" ? [oneThread, "simd-avx2"] : [oneThread];

  if (usual.backend !== "cpu") await measure(usual.backend, []);
  for (const kernel of cpuKernels)
    await measure(`one thread, ${kernel}`, [`--kernel=${kernel}`, "--threads=1"]);

  await using server = await serve();
  await using page = await openPage(browser, server.url);
  const backends = usual.backend === "cpu" ? (["cpu"] as const) : (["cpu", "webgpu"] as const);
  for (const backend of backends) {
    for (const base of [64, 65]) {
      const options = { workload: "nice-midout", backend, base, threads: 1 } as const;
      const { rate, kernel } = await page.evaluate((options) => lendwatt.bench(options), options);
      print(`Mid-out, base ${base}, Chromium, ${kernel}`, perSecond(rate));
    }
  }
}

async function measure(path: string, device: string[]): Promise<void> {
  for (const base of BASES) {
    const options = [`--base=${base}`, "--seconds=1", ...device];
    const { rate, reference, ratio } = await compare(
      () => nativeBench("nice-midout", ...options).rate,
      () => nativeBench("nice-only", ...options).rate,
    );
    print(
      `Mid-out, base ${base}, ${path}`,
      `${perSecond(rate)}, ${ratio.toFixed(1)} times a consecutive field's ${perSecond(reference)}`,
    );
  }
}
