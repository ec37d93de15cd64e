import { version } from "../../package.json";
import { describeAdapter } from "../worker/adapter";
import { hasWasmSimd } from "./loaders/compile";
import type { DeviceReport } from "./types.js";

/** Asks for a WebGPU adapter, but starts no work and sends nothing. */
export async function deviceReport(): Promise<DeviceReport> {
  return {
    version,
    userAgent: navigator.userAgent,
    cores: navigator.hardwareConcurrency,
    wasmSimd: hasWasmSimd(),
    webgpu: await describeAdapter().catch(({ message }: Error) => ({ unavailable: message })),
  };
}
