import { type DeviceOptions, scan } from "lendwatt";
import type { KnownAnswer } from "../workload";

/** `bins` holds the counts from `firstBin` distinct digits up to the last that is not zero. */
function knownAnswer(
  name: string,
  range: { base: number; start: string; size: number },
  { firstBin, bins, find }: { firstBin: number; bins: number[]; find: string },
): KnownAnswer {
  return {
    name,
    async holds(device: DeviceOptions, signal: AbortSignal): Promise<boolean> {
      const found = await scan({ workload: "nice", ...range, ...device, signal });
      const expected = Array.from({ length: range.base }, (_, index) => bins[index + 1 - firstBin] ?? 0);
      return (
        found.bins.join() === expected.join() && found.numbers.map(({ number }) => number).join() === find
      );
    },
  };
}

/** From `lendwatt scan nice --backend reference`. */
export const KNOWN_ANSWERS: KnownAnswer[] = [
  knownAnswer(
    "69 in base 10",
    { base: 10, start: "47", size: 53 },
    { firstBin: 4, bins: [4, 5, 15, 20, 7, 1, 1], find: "69" },
  ),
  knownAnswer(
    "a near miss in base 50",
    { base: 50, start: "26508301437880000", size: 20_000 },
    {
      firstBin: 24,
      bins: [
        4, 16, 62, 260, 584, 1227, 2233, 3174, 3782, 3423, 2602, 1543, 732, 267, 70, 17, 3, 0, 0, 0, 0, 0, 1,
      ],
      find: "26508301437891803",
    },
  ),
];
