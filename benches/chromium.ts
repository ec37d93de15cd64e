import { type Browser, chromium } from "playwright-core";
import { launchOptions } from "../tests/browser/harness";
import { nativeBench } from "./figures";

/** Without these, headless Chromium offers only its software adapter. */
const HARDWARE_FLAGS = ["--enable-gpu", "--ignore-gpu-blocklist"];
const LINUX_HARDWARE_FLAGS = ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"];

/** Chromium on the machine's GPU, or on a software adapter if it has none. */
export function launchOnGpu(): Promise<Browser> {
  const { args = [], ...options } = launchOptions({ webGpu: true });
  return chromium.launch({ ...options, args: [...args, ...gpuFlags()] });
}

function gpuFlags(): string[] {
  // With no GPU, asking for Vulkan makes Chromium's GPU process fail again and again.
  if (nativeBench("nice-detailed", "--seconds=0.1").backend === "cpu") return [];
  return process.platform === "linux" ? [...HARDWARE_FLAGS, ...LINUX_HARDWARE_FLAGS] : HARDWARE_FLAGS;
}
