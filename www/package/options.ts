/** Checks the options that all workloads share. */

import { badOptions, LendwattError } from "../shared/error";
import type { DeviceChoice, Pace } from "../shared/protocol";
import type { BigNumber, Comfort, DeviceOptions } from "./types";

const MAX_THREADS = 256;

export interface CheckedComfort {
  pace: Pace;
  pauseOnBattery: boolean;
  pauseWhenHidden: boolean;
  keepAwake: boolean;
}

export function checkComfort(comfort: Comfort): CheckedComfort {
  const { intensity = 100, pauseOnBattery = true, pauseWhenHidden = false, keepAwake = false } = comfort;
  return {
    pace: { intensity: checkIntensity(intensity), threads: threads(comfort.threads) },
    pauseOnBattery: flag("pauseOnBattery", pauseOnBattery),
    pauseWhenHidden: flag("pauseWhenHidden", pauseWhenHidden),
    keepAwake: flag("keepAwake", keepAwake),
  };
}

export function checkIntensity(intensity: number | string): number {
  const percent = Number(String(intensity).replace(/%\s*$/, ""));
  if (percent >= 1 && percent <= 100) return Math.round(percent);
  throw badOptions(`intensity must be a percentage from 1 to 100, not "${intensity}".`);
}

export function checkDevice(options: DeviceOptions): DeviceChoice {
  const backend = oneOf("backend", options.backend ?? "auto", ["auto", "webgpu", "cpu"]);
  if (backend === "webgpu" && globalThis.isSecureContext === false) {
    throw new LendwattError(
      "insecure-origin",
      "Browsers offer WebGPU only to secure pages. Serve this one over HTTPS or from localhost, or use the CPU.",
    );
  }
  return {
    backend,
    threads: threads(options.threads),
    allowSoftware: flag("allowSoftware", options.allowSoftware ?? false),
  };
}

function threads(value: number | undefined): number | undefined {
  if (value === undefined) return undefined;
  const count = Number(String(value));
  if (Number.isInteger(count) && count >= 1 && count <= MAX_THREADS) return count;
  throw badOptions(`threads must be a whole number from 1 to ${MAX_THREADS}, not "${value}".`);
}

function flag(option: string, value: boolean): boolean {
  if (typeof value !== "boolean") throw badOptions(`${option} must be true or false.`);
  return value;
}

export function oneOf<Name extends string>(
  option: string,
  value: unknown,
  allowed: Name[],
  cure: string = "",
): Name {
  const tidy = String(value).trim().toLowerCase() as Name;
  if (allowed.includes(tidy)) return tidy;
  const names = allowed.map((name) => `"${name}"`).join(" or ");
  throw badOptions(`${option} must be ${names}, not "${value}". ${cure}`.trim());
}

export function exactTexts(values: Record<string, BigNumber>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([option, value]) => [option, exactText(option, value)]),
  );
}

/** As `exactTexts`, leaving out those that were not given. */
export function optionalTexts(values: Record<string, BigNumber | undefined>): Record<string, string> {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([option, value]) => [option, exactText(option, value)]));
}

export function exactText(option: string, value: BigNumber | undefined): string {
  if (value === undefined) throw badOptions(`${option} is missing.`);
  if (typeof value === "number" && value > Number.MAX_SAFE_INTEGER) {
    throw badOptions(`${option} is above 2^53, where a number is rounded. Give a bigint or a string.`);
  }
  return String(value);
}
