/** The native nice-only search: upstream's two windows, the largest bases, and how time grows with a field. */

import { execFileSync } from "node:child_process";
import { PROGRAM } from "../tests/browser/harness";
import { nativeBench, perSecond, print } from "./figures";

/** With the best rate that upstream's v3.4.8 is inferred to have on an H100. */
const WINDOWS = [
  { base: 58, start: "104400216587923470200", upstream: 9.4e14 },
  { base: 62, start: "4473156762334864396992", upstream: 2.4e15 },
];
const LONGEST_SCAN_SECONDS = 5;

/** In a process of its own, so the time includes a start-up, which a field of one number shows. */
function scan(base: number, start: string, size: string): { seconds: number; tally: string } {
  const began = performance.now();
  const words = `scan nice niceonly --base ${base} --start ${start} --size ${size}`.split(" ");
  const text = execFileSync(PROGRAM, words, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  return { seconds: (performance.now() - began) / 1000, tally: text.match(/.*checksum.*/)?.[0] ?? "" };
}

export async function niceOnly(): Promise<void> {
  for (const { base, start, upstream } of WINDOWS) {
    const { rate, backend, kernel } = nativeBench("nice-only", `--base=${base}`, `--start=${start}`);
    print(
      `Nice-only, 1e15 of base ${base}, ${backend}, ${kernel}`,
      `${perSecond(rate)}; upstream ${perSecond(upstream)} on an H100 (inferred)`,
    );
  }
  for (const base of [64, 65, 70])
    print(`  base ${base}`, perSecond(nativeBench("nice-only", `--base=${base}`).rate));
  for (const { base, start } of WINDOWS.slice(1)) {
    const startUp = scan(base, start, "1").seconds;
    for (let zeros = 9, seconds = 0; zeros <= 17 && seconds < LONGEST_SCAN_SECONDS; zeros++) {
      // The first run compiles the kernel and chooses it.
      if (seconds < 1) scan(base, start, `1e${zeros}`);
      const result = scan(base, start, `1e${zeros}`);
      seconds = result.seconds - startUp;
      const rate = seconds > 1 ? `, ${perSecond(10 ** zeros / seconds)}` : "";
      print(`  1e${zeros} numbers of base ${base}`, `${seconds.toFixed(2)} s${rate}. ${result.tally}`);
    }
  }
}
