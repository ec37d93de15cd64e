/** A near miss has more distinct digits than this. */
export function nearMissCutoff(base: number): number {
  return Math.floor((9 * base) / 10);
}
