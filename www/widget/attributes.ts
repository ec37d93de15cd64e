/** The attributes that become a contributor's options. The package checks their values. */

import type { ContributorOptions } from "../package";
import { badOptions } from "../shared/error";
import type { WidgetWorkload } from "./workload";

const VALUES = [
  "workload",
  "server",
  "username",
  "intensity",
  "backend",
  "threads",
  "worker-url",
  "wasm-url",
];
const FLAGS = ["pause-on-battery", "pause-when-hidden", "keep-awake", "allow-software"];
/** A word processor puts these in place of straight ones, and HTML then takes them for part of the value. */
const CURLY_QUOTE = /[“”„‘’«»]/;

export function optionAttributes(workloads: WidgetWorkload[]): string[] {
  return [...VALUES, ...FLAGS, ...workloads.flatMap(({ attributes }) => attributes)];
}

/** Undefined for a word that means neither. HTML turns a flag on by a blank, or by its own name. */
function readFlag(attribute: string, text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (["", attribute, "true", "yes", "on", "1"].includes(word)) return true;
  return ["false", "no", "off", "0"].includes(word) ? false : undefined;
}

/** Throws for the mistakes that only markup can have. */
export function checkAttributes(element: Element, workloads: WidgetWorkload[]): void {
  // A name may really be in quotes.
  const unquoted = optionAttributes(workloads).filter((name) => name !== "username");
  for (const { name, value } of element.attributes) {
    if (unquoted.includes(name) && CURLY_QUOTE.test(value)) {
      throw badOptions(
        `The ${name} attribute has curly quotes: ${value}. Type straight ones, as in ${name}="…".`,
      );
    }
    if (FLAGS.includes(name) && readFlag(name, value) === undefined) {
      throw badOptions(`${name} must be "true" or "false", not "${value}".`);
    }
  }
}

export function readOptions(element: Element, workloads: WidgetWorkload[]): ContributorOptions {
  const given = optionAttributes(workloads).flatMap((attribute): [string, unknown][] => {
    const option = attribute.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    const text = element.getAttribute(attribute)?.trim();
    if (text === undefined) return [];
    if (FLAGS.includes(attribute)) return [[option, readFlag(attribute, text)]];
    // A template's unfilled value is blank, and only a flag means something by that.
    return text === "" ? [] : [[option, attribute === "workload" ? text.toLowerCase() : text]];
  });
  return { workload: workloads[0]?.name, ...Object.fromEntries(given) } as ContributorOptions;
}
