/** The native mid-out search over random slices, beside consecutive fields, on the usual device and one thread. */

import { compare, nativeBench, perSecond, print } from "./figures";

const BASES = [40, 45, 50, 52, 54, 58, 60, 62, 64, 65, 68, 69, 70];

export async function midout(): Promise<void> {
  const usual = nativeBench("nice-midout", "--seconds=0.1");
  const oneThread = nativeBench("nice-midout", "--backend=cpu", "--threads=1", "--seconds=0.1").kernel;
  const cpuKernels = oneThread === "simd-avx512" ? [oneThread, "simd-avx2"] : [oneThread];

  if (usual.backend !== "cpu") await measure(usual.backend, []);
  for (const kernel of cpuKernels) await measure(`one thread, ${kernel}`, [`--kernel=${kernel}`, "--threads=1"]);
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
