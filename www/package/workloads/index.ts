import { oneOf } from "../options";
import { nice } from "./nice";
import type { Rules } from "./rules";

/** The full entry adds Quantus, so that the nice-only one holds none of it. */
export const WORKLOADS: Rules[] = [nice];

export function rulesFor(workload: unknown, key: "name" | "benchmark" = "name"): Rules {
  const names = WORKLOADS.map((rules) => rules[key]);
  return WORKLOADS[names.indexOf(oneOf("workload", workload, names))] as Rules;
}
