// What a search can find, and how likely that is, in words.
import type { NiceMode } from "lendwatt";
import { groupDigits, spokenCount } from "../../page/format";
import { BASE_FACTS } from "../generated/base-facts";

export const WHAT_MODE_FINDS: Record<NiceMode | "auto", string> = {
  detailed:
    "The detailed search finds near misses, and counts digits to show whether they fall at random. " +
    "It would find a nice number too, but nice-only gets there thousands of times sooner.",
  niceonly: "The nice-only search finds nice numbers, and nothing else.",
  auto:
    "Automatic looks for a nice number when the server has such work and this computer is fast enough. " +
    "Otherwise it does the detailed search, which finds near misses and counts digits.",
};

export const ODDS_IN_ANY_BASE =
  "The odds are long. Even a whole base, of those within reach, has at best about 1 chance in 1,000 of holding a nice number.";

/** Such as `1 in 1,200`. Two digits are all that the estimate is good for. */
function oneIn(expected: number): string {
  const tries = Number((-1 / Math.expm1(-expected)).toPrecision(2));
  return `1 in ${tries < 1e6 ? groupDigits(String(tries)) : spokenCount(tries)}`;
}

export function oddsInBase(mode: NiceMode, base: number, fieldSize: number): string {
  if (!(base in BASE_FACTS)) return ODDS_IN_ANY_BASE;
  const [coverage, expected, size] = BASE_FACTS[base as keyof typeof BASE_FACTS];
  const whatIsLeft =
    mode === "detailed"
      ? "This work adds only near misses and counts."
      : "This work only checks that result.";
  switch (coverage) {
    case "needless":
      return `Base ${base} cannot have a nice number, as the sum of its digits proves. ${whatIsLeft}`;
    case "found":
      return `Base ${base} has one nice number, 69, and no other. ${whatIsLeft}`;
    case "searched":
      return `The public search has already been through base ${base}, and found no nice number. ${whatIsLeft}`;
    case "doubtful":
      return (
        `The public search found no nice number in base ${base}, but some of its programs could have missed one. ` +
        `The chance is well under ${oneIn(expected)}.`
      );
    default:
      return (
        `If digits fall at random, the chance that base ${base} has a nice number is about ${oneIn(expected)}. ` +
        `For a field like this one, it is about ${oneIn((expected * fieldSize) / size)}.`
      );
  }
}
