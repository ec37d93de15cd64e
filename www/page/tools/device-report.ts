// What a bug report needs, as text to copy. A part that fails is reported, and the rest goes on.
import { bench, type DeviceReport, deviceReport, probe } from "lendwatt";
import { create } from "../dom";
import { errorText } from "../format";
import { readDeviceOptions } from "../settings";
import type { PageWorkload } from "../workload";
import { runChecks, whyNoGpu } from "./self-test";

/** A software renderer would take minutes over the full probe. */
const SOFTWARE_LANES = 4096;

function browserLines({ version, userAgent, cores, wasmSimd, webgpu }: DeviceReport): string[] {
  const lines = [
    `Lendwatt ${version}`,
    userAgent,
    `Cores: ${cores}`,
    `Wasm SIMD: ${wasmSimd ? "yes" : "no"}`,
  ];
  if ("unavailable" in webgpu) return [...lines, `WebGPU: ${webgpu.unavailable}`];
  return [
    ...lines,
    `WebGPU: ${webgpu.name}${webgpu.isSoftware ? " (software)" : ""}`,
    `  features: ${webgpu.features.join(", ")}`,
    ...Object.entries(webgpu.limits).map(([name, limit]) => `  ${name}: ${limit}`),
  ];
}

async function benchLines(workload: PageWorkload, signal: AbortSignal): Promise<string[]> {
  const { device, kernel, rate } = await bench({
    workload: workload.variant().benchmark,
    signal,
    ...readDeviceOptions(),
  });
  const { value, unit } = workload.rateFormat.parts(rate);
  return [`${device}, kernel ${kernel}: ${value} ${unit}`];
}

async function probeLines(report: DeviceReport, signal: AbortSignal): Promise<string[]> {
  const why = whyNoGpu(report);
  if (why !== null) return [`Skipped: ${why}`];
  const isSoftware = "isSoftware" in report.webgpu && report.webgpu.isSoftware;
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
  const report = await deviceReport();
  const parts: Record<string, () => Promise<string[]>> = {
    "Self-test": async () =>
      (await runChecks(workload, report, signal)).map((it) => `${it.outcome}. ${it.text}`),
    Benchmark: () => benchLines(workload, signal),
    "GPU probe": () => probeLines(report, signal),
  };
  const lines = browserLines(report);
  for (const [title, measure] of Object.entries(parts)) {
    const found = await measure().catch((error: unknown) => [`Failed: ${errorText(error)}`]);
    signal.throwIfAborted();
    lines.push("", title, ...found.map((line) => `  ${line}`));
  }
  return `${lines.join("\n")}\n`;
}

export async function showDeviceReport(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  const text = document.createElement("textarea");
  Object.assign(text, { className: "report", readOnly: true, wrap: "off", ariaLabel: "Device report" });
  text.value = await reportText(workload, signal);
  const outcome = create("span", "aside");
  const copy = create("button", "", "Copy the report");
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.value);
      outcome.textContent = "Copied.";
    } catch {
      text.select();
      outcome.textContent = "The browser refused. The text is selected for you to copy.";
    }
  });
  const actions = create("p", "report-actions");
  actions.append(copy, outcome);
  return [text, actions];
}
