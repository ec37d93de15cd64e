import { type DeviceOptions, type NiceMode, scan } from "lendwatt";
import type { KnownAnswer } from "../../page/workload";

const BASE_TEN = { base: 10, start: "47", size: 53 };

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
const DETAILED: KnownAnswer[] = [
  knownAnswer("69 in base 10", BASE_TEN, { firstBin: 4, bins: [4, 5, 15, 20, 7, 1, 1], find: "69" }),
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

/** Only one nice number is known. Before any scan, the engine also checks its kernel on easier hits. */
const NICE_ONLY: KnownAnswer = {
  name: "69 in base 10, nice-only",
  async holds(device: DeviceOptions, signal: AbortSignal): Promise<boolean> {
    const { numbers } = await scan({ workload: "nice", mode: "niceonly", ...BASE_TEN, ...device, signal });
    return numbers.map(({ number }) => number).join() === "69";
  },
};

export const KNOWN_ANSWERS: Record<NiceMode, KnownAnswer[]> = { detailed: DETAILED, niceonly: [NICE_ONLY] };
