/** Checks the options that all workloads share. */

import { BACKENDS, INTENSITY, THREADS } from "../generated/constants";
import { badOptions, LendwattError } from "../shared/error";
import type { DeviceChoice, Pace } from "../shared/protocol";
import type { BigNumber, Comfort, DeviceOptions } from "./types";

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
  return Math.round(within("intensity", String(intensity).replace(/%\s*$/, ""), INTENSITY, "a percentage"));
}

function within(
  option: string,
  value: unknown,
  { least, most }: { least: number; most: number },
  kind: string,
  fits: (number: number) => boolean = Number.isFinite,
): number {
  const text = String(value).replace(/[\s_]/g, "");
  const number = /^0[bo]/i.test(text) ? Number.NaN : Number(text);
  if (fits(number) && number >= least && number <= most) return number;
  throw badOptions(`${option} must be ${kind} from ${least} to ${most}, not "${value}".`);
}

export function checkDevice(options: DeviceOptions): DeviceChoice {
  const backend = oneOf("backend", options.backend ?? "auto", BACKENDS);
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
  return value === undefined
    ? undefined
    : within("threads", value, THREADS, "a whole number", Number.isInteger);
}

function flag(option: string, value: boolean): boolean {
  if (typeof value !== "boolean") throw badOptions(`${option} must be true or false.`);
  return value;
}

export function oneOf<Name extends string>(
  option: string,
  value: unknown,
  allowed: readonly Name[],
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
