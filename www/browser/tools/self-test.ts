// Gives the GPU and the CPU work whose answers are known.
import type { DeviceOptions } from "lendwatt";
import { create } from "../../page/dom";
import { errorText } from "../../page/format";
import { readToolOptions } from "../../page/tools/progress";
import type { KnownAnswer, PageWorkload } from "../../page/workload";
import { findGpu, type Gpu, whyNoGpu } from "./gpu";

interface Check {
  outcome: "Passed" | "Failed" | "Skipped";
  text: string;
}

const DEVICE_NAMES = { webgpu: "GPU", cpu: "CPU" } as const;

async function check(answer: KnownAnswer, backend: "webgpu" | "cpu", signal: AbortSignal): Promise<Check> {
  const device: DeviceOptions = { ...readToolOptions(), backend };
  const text = `${DEVICE_NAMES[backend]}: ${answer.name}`;
  try {
    if (await answer.holds(device, signal)) return { outcome: "Passed", text };
    return { outcome: "Failed", text: `${text}. The answer was wrong.` };
  } catch (error) {
    signal.throwIfAborted();
    return { outcome: "Failed", text: `${text}. ${errorText(error)}` };
  }
}

export async function runChecks(workload: PageWorkload, gpu: Gpu, signal: AbortSignal): Promise<Check[]> {
  const why = whyNoGpu(gpu);
  const checks: Check[] = why === null ? [] : [{ outcome: "Skipped", text: `GPU: ${why}` }];
  for (const backend of why === null ? (["webgpu", "cpu"] as const) : (["cpu"] as const)) {
    for (const answer of workload.variant().knownAnswers) checks.push(await check(answer, backend, signal));
  }
  return checks;
}

export async function selfTest(workload: PageWorkload, signal: AbortSignal): Promise<HTMLElement[]> {
  const checks = await runChecks(workload, await findGpu(), signal);
  const items = checks.map(({ outcome, text }) =>
    create("li", {}, create("span", { class: `tag ${outcome.toLowerCase()}` }, outcome), " ", text),
  );
  return [create("ul", { class: "checks" }, ...items)];
}
