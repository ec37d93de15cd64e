import { readRecords } from "../package/records";
import { keysFrom } from "../shared/database";
import { isDecimal } from "../shared/decimal";
import type { Find } from "./types.js";

/** Every near miss and nice number that this browser has found, whatever the server made of it. The best come first. */
export async function keptFinds(): Promise<Find[]> {
  const stored = await readRecords<Find>(
    keysFrom("find-"),
    ({ base, number, num_uniques }) => isDecimal(number) && [base, num_uniques].every(Number.isInteger),
  );
  const digitsMissing = ({ base, num_uniques }: Find): number => base - num_uniques;
  return stored
    .map(({ base, number, num_uniques, date }) => ({ base, number, num_uniques, ...(date && { date }) }))
    .sort((a, b) => digitsMissing(a) - digitsMissing(b));
}
