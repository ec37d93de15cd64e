// Gives the GPU and the CPU work whose answers are known.
import { type DeviceOptions, type DeviceReport, deviceReport } from "lendwatt";
import { create } from "../dom";
import { errorText } from "../format";
import { readDeviceOptions } from "../settings";
import type { KnownAnswer, PageWorkload } from "../workload";

interface Check {
  outcome: "Passed" | "Failed" | "Skipped";
  text: string;
}

const DEVICE_NAMES = { webgpu: "GPU", cpu: "CPU" } as const;

/** Null if the GPU can be tried. */
export function whyNoGpu({ webgpu }: DeviceReport): string | null {
  const { backend, allowSoftware } = readDeviceOptions();
  if (backend === "cpu") return "the options choose the CPU";
  if ("unavailable" in webgpu) return webgpu.unavailable;
  return webgpu.isSoftware && !allowSoftware ? "it is only a software renderer" : null;
}

async function check(answer: KnownAnswer, backend: "webgpu" | "cpu", signal: AbortSignal): Promise<Check> {
  const device: DeviceOptions = { ...readDeviceOptions(), backend };
  const text = `${DEVICE_NAMES[backend]}: ${answer.name}`;
  try {
    if (await answer.holds(device, signal)) return { outcome: "Passed", text };
    return { outcome: "Failed", text: `${text}. The answer was wrong.` };
  } catch (error) {
    signal.throwIfAborted();
    return { outcome: "Failed", text: `${text}. ${errorText(error)}` };
  }
}

export async function runChecks(
  workload: PageWorkload,
  report: DeviceReport,
  signal: AbortSignal,
): Promise<Check[]> {
  const why = whyNoGpu(report);
  const checks: Check[] = why === null ? [] : [{ outcome: "Skipped", text: `GPU: ${why}` }];
  for (const backend of why === null ? (["webgpu", "cpu"] as const) : (["cpu"] as const)) {
    for (const answer of workload.variant().knownAnswers) checks.push(await check(answer, backend, signal));
  }
  return checks;
}

export async function selfTest(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  const list = create("ul", "checks");
  for (const { outcome, text } of await runChecks(workload, await deviceReport(), signal)) {
    const item = create("li");
    item.append(create("span", `tag ${outcome.toLowerCase()}`, outcome), " ", text);
    list.append(item);
  }
  return [list];
}
