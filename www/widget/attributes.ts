/** The attributes that become a contributor's options. The package checks their values. */

import type { ContributorOptions } from "../package";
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

export function optionAttributes(workloads: WidgetWorkload[]): string[] {
  return [...VALUES, ...FLAGS, ...workloads.flatMap(({ attributes }) => attributes)];
}

export function readOptions(element: Element, workloads: WidgetWorkload[]): ContributorOptions {
  const given = optionAttributes(workloads).flatMap((attribute): [string, unknown][] => {
    const option = attribute.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
    const text = element.getAttribute(attribute)?.trim();
    if (text === undefined) return [];
    // Frameworks write a false flag as "false".
    if (FLAGS.includes(attribute)) return [[option, !/^(false|0)$/i.test(text)]];
    // A template's unfilled value is blank, and only a flag means something by that.
    return text === "" ? [] : [[option, attribute === "workload" ? text.toLowerCase() : text]];
  });
  return { workload: workloads[0]?.name, ...Object.fromEntries(given) } as ContributorOptions;
}
