// What the tools can make of the browser's GPU.

import { readDeviceOptions } from "../../page/device-options";
import { errorText } from "../../page/format";
import { type Adapter, describeAdapter } from "../../shared/adapter";

export type Gpu = Adapter | { unavailable: string };

export function findGpu(): Promise<Gpu> {
  return describeAdapter().catch((error: unknown) => ({ unavailable: errorText(error) }));
}

/** Null if the GPU can be tried. */
export function whyNoGpu(gpu: Gpu): string | null {
  const { backend, allowSoftware } = readDeviceOptions();
  if (backend === "cpu") return "the options choose the CPU";
  if ("unavailable" in gpu) return gpu.unavailable;
  return gpu.isSoftware && !allowSoftware ? "it is only a software renderer" : null;
}
