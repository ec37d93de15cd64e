/** The workloads that this entry holds. */

import { oneOf } from "./options";
import type { Rules } from "./rules";

let offered: Rules[] = [];

/** An entry calls this as it loads, so that it holds no code of the workloads that it leaves out. */
export function offer(workloads: Rules[]): void {
  offered = workloads;
}

/** Finds the workload that goes by a name, among those that `namesOf` gives for each. */
export function lookUp(workload: unknown, namesOf: (rules: Rules) => string[]): [Rules, string] {
  const cure =
    offered.length === 1
      ? `This build has no other: for the rest, load lendwatt.js in place of ${offered[0]?.name}.js, or import "lendwatt".`
      : undefined;
  const name = oneOf("workload", workload, offered.flatMap(namesOf), cure);
  return [offered.find((rules) => namesOf(rules).includes(name)) as Rules, name];
}

export function rulesFor(workload: unknown): Rules {
  return lookUp(workload, ({ name }) => [name])[0];
}
