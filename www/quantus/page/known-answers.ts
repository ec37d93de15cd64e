import { type DeviceOptions, scan } from "lendwatt";
import type { KnownAnswer } from "../../page/workload";

/** From `lendwatt scan quantus --backend reference`. */
const PUZZLE = {
  header: "975eea1cee3ad27bcc89f873856f034ecdb8a36ed648b28769ede14a3c5545fa",
  nonce: 0n,
  count: 4096,
  difficulty: 1000,
};
const HITS = [0x3d8, 0x40b, 0x504, 0x8bc];

export const KNOWN_ANSWERS: KnownAnswer[] = [
  {
    name: "4 hits among 4,096 hashes",
    async holds(device: DeviceOptions, signal: AbortSignal): Promise<boolean> {
      const { hits } = await scan({ workload: "quantus", ...PUZZLE, ...device, signal });
      return hits.map((nonce) => BigInt(`0x${nonce}`)).join() === HITS.join();
    },
  },
];
