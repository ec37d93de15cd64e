import type { LendwattError } from "lendwatt";
import { labelOf } from "../dom";
import { sentence } from "../format";

/** The package's refusal begins with an option's name, and the control of that option has the id `scan-NAME`. */
export function refuseByLabel(error: LendwattError): never {
  if (error.code !== "bad-options") throw error;
  const relabel = (name: string): string => labelOf(document.getElementById(`scan-${name}`)) ?? name;
  throw new Error(sentence(error.message.replace(/^[a-z]+(?=:)/, relabel)), { cause: error });
}
