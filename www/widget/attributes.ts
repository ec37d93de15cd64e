/** The attributes that become a contributor's options. The package checks their values. */

import type { ContributorOptions } from "../package/types";

const asText = (text: string): string => text;
/** Frameworks write a false flag as "false". */
const asFlag = (text: string): boolean => !/^\s*(false|0)\s*$/i.test(text);
/** What is no number is passed on as it stands, so that the refusal can quote it. */
const asNumber = (text: string): number | string => Number(text) || text;

const OPTIONS: Record<string, [option: string, read: (text: string) => unknown]> = {
  server: ["server", asText],
  mode: ["mode", asText],
  pool: ["pool", asText],
  username: ["username", asText],
  intensity: ["intensity", asText],
  "pause-on-battery": ["pauseOnBattery", asFlag],
  "pause-when-hidden": ["pauseWhenHidden", asFlag],
  "keep-awake": ["keepAwake", asFlag],
  backend: ["backend", asText],
  threads: ["threads", asNumber],
  "allow-software": ["allowSoftware", asFlag],
  "worker-url": ["workerUrl", asText],
  "wasm-url": ["wasmUrl", asText],
};

export const OPTION_ATTRIBUTES: string[] = ["workload", ...Object.keys(OPTIONS)];

export function readOptions(element: Element): Omit<ContributorOptions, "workload"> {
  return Object.fromEntries(
    Object.entries(OPTIONS).flatMap(([attribute, [option, read]]) => {
      const text = element.getAttribute(attribute);
      // A template's unfilled value is blank, and only a flag means something by that.
      return text === null || (read !== asFlag && text.trim() === "") ? [] : [[option, read(text)]];
    }),
  );
}
