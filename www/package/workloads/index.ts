import { oneOf } from "../options";
import { nice } from "./nice";
import type { Rules } from "./rules";

/** The full entry adds Quantus, so that `lendwatt/nice` holds none of it. */
export const WORKLOADS: Rules[] = [nice];

/** Finds the workload that goes by a name, among those that `namesOf` gives for each. */
export function lookUp(workload: unknown, namesOf: (rules: Rules) => string[]): [Rules, string] {
  const name = oneOf("workload", workload, WORKLOADS.flatMap(namesOf));
  return [WORKLOADS.find((rules) => namesOf(rules).includes(name)) as Rules, name];
}

export function rulesFor(workload: unknown): Rules {
  return lookUp(workload, ({ name }) => [name])[0];
}
