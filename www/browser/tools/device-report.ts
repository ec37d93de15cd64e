// What a bug report needs, as text to copy. A part that fails is reported, and the rest goes on.
import { bench, probe } from "lendwatt";
import { version } from "../../../package.json";
import { errorText } from "../../page/format";
import { copyableReport } from "../../page/tools/copyable-report";
import { readToolOptions } from "../../page/tools/progress";
import type { PageWorkload } from "../../page/workload";
import { findGpu, type Gpu, whyNoGpu } from "./gpu";
import { runChecks } from "./self-test";

/** A software renderer would take minutes over the full probe. */
const SOFTWARE_LANES = 4096;

function browserLines(gpu: Gpu): string[] {
  const lines = [`Lendwatt ${version}`, navigator.userAgent, `Cores: ${navigator.hardwareConcurrency}`];
  if ("unavailable" in gpu) return [...lines, `WebGPU: ${gpu.unavailable}`];
  return [
    ...lines,
    `WebGPU: ${gpu.name}${gpu.isSoftware ? " (software)" : ""}`,
    `  features: ${gpu.features.join(", ")}`,
    ...Object.entries(gpu.limits).map(([name, limit]) => `  ${name}: ${limit}`),
  ];
}

async function benchLines(workload: PageWorkload, signal: AbortSignal): Promise<string[]> {
  const options = readToolOptions();
  const { device, kernel, rate } = await bench({
    workload: workload.variant().benchmark,
    signal,
    ...options,
  });
  const { value, unit } = workload.rateFormat.parts(rate);
  return [`${device}, kernel ${kernel}: ${value} ${unit}, at ${options.intensity}% intensity`];
}

async function probeLines(gpu: Gpu, signal: AbortSignal): Promise<string[]> {
  const why = whyNoGpu(gpu);
  if (why !== null) return [`Skipped: ${why}`];
  const isSoftware = "isSoftware" in gpu && gpu.isSoftware;
  const { chains } = await probe(
    isSoftware ? { allowSoftware: true, lanes: SOFTWARE_LANES, signal } : { signal },
  );
  return chains.map(
    ({ name, seconds, stepsPerSecond, nanosecondsPerStep, isCorrect }) =>
      `${name}: ${(seconds * 1000).toFixed(1)} ms, ${(stepsPerSecond / 1e9).toPrecision(3)} G steps/s, ` +
      `${nanosecondsPerStep.toFixed(1)} ns a step, ${isCorrect ? "right" : "WRONG"}`,
  );
}

async function reportText(workload: PageWorkload, signal: AbortSignal): Promise<string> {
  const gpu = await findGpu();
  const parts: Record<string, () => Promise<string[]>> = {
    "Self-test": async () =>
      (await runChecks(workload, gpu, signal)).map((it) => `${it.outcome}. ${it.text}`),
    Benchmark: () => benchLines(workload, signal),
    "GPU probe": () => probeLines(gpu, signal),
  };
  const lines = browserLines(gpu);
  for (const [title, measure] of Object.entries(parts)) {
    const found = await measure().catch((error: unknown) => [`Failed: ${errorText(error)}`]);
    signal.throwIfAborted();
    lines.push("", title, ...found.map((line) => `  ${line}`));
  }
  return `${lines.join("\n")}\n`;
}

export async function showDeviceReport(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  return copyableReport("Device report", await reportText(workload, signal));
}
