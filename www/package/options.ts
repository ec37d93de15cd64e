/** Checks options and fills in their defaults. The results are read by `src/web/options.rs`. */

import type {
  BenchOptions,
  BigNumber,
  ContributorOptions,
  DeviceOptions,
  NiceScanOptions,
  QuantusScanOptions,
  Workload,
} from "./types";

const PUBLIC_SERVER = "https://api.nicenumbers.net";
const MAX_NAME_CHARS = 64;
const MAX_THREADS = 256;

export interface CheckedOptions<Name extends string = string> {
  workload: Name;
  device: object;
  [option: string]: unknown;
}

export function contributorOptions(options: ContributorOptions): CheckedOptions<Workload> {
  const workload = oneOf("workload", options.workload, ["nice", "quantus"]);
  const { server, pool, terms } = options;
  if (pool !== undefined && (workload !== "quantus" || server !== undefined)) {
    throw new TypeError("pool is for the quantus workload, in place of server.");
  }
  const isPublic = workload === "nice" && String(server).trim().toLowerCase() === "public";
  return {
    workload,
    device: device(options),
    root: isPublic ? PUBLIC_SERVER : rootUrl(pool === undefined ? "server" : "pool", pool ?? server ?? "/"),
    username: username(options.username),
    isPool: pool !== undefined,
    terms,
  };
}

export function scanOptions(options: NiceScanOptions | QuantusScanOptions): CheckedOptions {
  const workload = oneOf("workload", options.workload, ["nice", "quantus"]);
  if (workload === "quantus") {
    const { header, nonce, count, difficulty } = options as QuantusScanOptions;
    const nonceHex = typeof nonce === "string" ? nonce : BigInt(exactText("nonce", nonce)).toString(16);
    return {
      workload,
      device: device(options),
      ...exactTexts({ header, nonce: nonceHex, count, difficulty }),
    };
  }
  const { mode = "detailed", base, start, size } = options as NiceScanOptions;
  oneOf("mode", mode, ["detailed"]);
  return { workload, device: device(options), ...exactTexts({ base, start, size }) };
}

export function benchOptions(options: BenchOptions): CheckedOptions {
  const { seconds = 3, base, start } = options;
  return {
    workload: oneOf("workload", options.workload, ["nice-detailed", "quantus"]),
    device: device(options),
    seconds: String(seconds),
    base: base === undefined ? null : exactText("base", base),
    start: start === undefined ? null : exactText("start", start),
  };
}

function device({ backend = "auto", threads, allowSoftware = false }: DeviceOptions): object {
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1 && threads <= MAX_THREADS)) {
    throw new RangeError(`threads must be a whole number from 1 to ${MAX_THREADS}, not ${threads}.`);
  }
  if (typeof allowSoftware !== "boolean") throw new TypeError("allowSoftware must be true or false.");
  return { backend: oneOf("backend", backend, ["auto", "webgpu", "cpu"]), threads, allowSoftware };
}

function oneOf<Name extends string>(option: string, value: string, allowed: Name[]): Name {
  const tidy = String(value).trim().toLowerCase() as Name;
  if (allowed.includes(tidy)) return tidy;
  throw new RangeError(
    `${option} must be ${allowed.map((name) => `"${name}"`).join(" or ")}, not "${value}".`,
  );
}

function exactTexts(values: Record<string, BigNumber>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([option, value]) => [option, exactText(option, value)]),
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

export function rootUrl(option: string, address: string): string {
  const typed = String(address).trim();
  if (typed.toLowerCase() === "public")
    throw new TypeError("Only the nice numbers search has a public server.");
  const [text, page] = [withScheme(typed), globalThis.location?.href];
  const url = URL.canParse(text, page) ? new URL(text, page) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.search) {
    throw new TypeError(`The ${option} must be an address like https://example.org, not "${typed}".`);
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** A bare host gets https, unless it is one that seldom has a certificate. */
function withScheme(address: string): string {
  if (/^([a-z]+:\/\/|[./])/i.test(address)) return address;
  const isLocal = /^(localhost|[\d.]+|\[[\da-f:]+\])(:|\/|$)/i.test(address);
  return `${isLocal ? "http" : "https"}://${address}`;
}
