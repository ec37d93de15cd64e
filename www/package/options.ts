/** Checks options and fills in their defaults. The results are read by `src/web/options.rs`. */

import type { BenchOptions, BigNumber, ContributorOptions, DeviceOptions, ScanOptions } from "./types";

const PUBLIC_SERVER = "https://api.nicenumbers.net";
const MAX_NAME_CHARS = 64;
const MAX_THREADS = 256;

export function contributorOptions(options: ContributorOptions): object {
  oneOf("workload", options.workload, ["nice"]);
  return { server: server(options.server), username: username(options.username), device: device(options) };
}

export function scanOptions(options: ScanOptions): object {
  oneOf("workload", options.workload, ["nice"]);
  oneOf("mode", options.mode ?? "detailed", ["detailed"]);
  return {
    base: exactText("base", options.base),
    start: exactText("start", options.start),
    size: exactText("size", options.size),
    device: device(options),
  };
}

export function benchOptions(options: BenchOptions): object {
  oneOf("workload", options.workload, ["nice-detailed"]);
  const { seconds = 3, base, start } = options;
  return {
    seconds: String(seconds),
    base: base === undefined ? null : exactText("base", base),
    start: start === undefined ? null : exactText("start", start),
    device: device(options),
  };
}

function device({ backend = "auto", threads, allowSoftware = false }: DeviceOptions): object {
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= MAX_THREADS)) {
    throw new RangeError(`threads must be a whole number from 1 to ${MAX_THREADS}, not ${threads}.`);
  }
  if (typeof allowSoftware !== "boolean") throw new TypeError("allowSoftware must be true or false.");
  return { backend: oneOf("backend", backend, ["auto", "webgpu", "cpu"]), threads, allowSoftware };
}

function oneOf(option: string, value: string, allowed: string[]): string {
  const tidy = String(value).trim().toLowerCase();
  if (allowed.includes(tidy)) return tidy;
  throw new RangeError(
    `${option} must be ${allowed.map((name) => `"${name}"`).join(" or ")}, not "${value}".`,
  );
}

function exactText(option: string, value: BigNumber | undefined): string {
  if (value === undefined) throw new TypeError(`${option} is missing.`);
  if (typeof value === "number" && value > Number.MAX_SAFE_INTEGER) {
    throw new RangeError(`${option} is above 2^53, where a number is rounded. Give a bigint or a string.`);
  }
  return String(value);
}

function username(name: string = ""): string {
  const tidy = String(name).trim().toWellFormed();
  if (tidy.length > 2 * MAX_NAME_CHARS || [...tidy].length > MAX_NAME_CHARS) {
    throw new RangeError(`The name may have at most ${MAX_NAME_CHARS} characters.`);
  }
  return tidy || "anonymous";
}

function server(address: string = "/"): string {
  const typed = String(address).trim();
  if (typed.toLowerCase() === "public") return PUBLIC_SERVER;
  const [text, page] = [withScheme(typed), globalThis.location?.href];
  const url = URL.canParse(text, page) ? new URL(text, page) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search) {
    throw new TypeError(
      `The server must be an address like https://example.org, or "public", not "${typed}".`,
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** A bare host gets https, unless it is one that seldom has a certificate. */
function withScheme(address: string): string {
  if (/^([a-z]+:\/\/|[./])/i.test(address)) return address;
  const isLocal = /^(localhost|[\d.]+|\[[\da-f:]+\])(:|\/|$)/i.test(address);
  return `${isLocal ? "http" : "https"}://${address}`;
}
