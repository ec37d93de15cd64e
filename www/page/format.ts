export interface RateParts {
  value: string;
  unit: string;
}

/** How a workload writes its speed. */
export interface RateFormat {
  parts(rate: number): RateParts;
  axisLabel(rate: number): string;
}

interface Magnitude {
  size: number;
  word: string;
  symbol: string;
  siPrefix: string;
}

const ONES: Magnitude = { size: 1, word: "", symbol: "", siPrefix: "" };
const MAGNITUDES: Magnitude[] = [
  { size: 1e15, word: "quadrillion", symbol: "Q", siPrefix: "P" },
  { size: 1e12, word: "trillion", symbol: "T", siPrefix: "T" },
  { size: 1e9, word: "billion", symbol: "B", siPrefix: "G" },
  { size: 1e6, word: "million", symbol: "M", siPrefix: "M" },
  { size: 1e3, word: "thousand", symbol: "k", siPrefix: "k" },
];

export function scale(count: number): { value: number; magnitude: Magnitude } {
  // Rounding comes first, so that 999.9 million reads as 1 billion.
  const rounded = Number(count.toPrecision(3));
  const magnitude = MAGNITUDES.find(({ size }) => rounded >= size) ?? ONES;
  return { value: rounded / magnitude.size, magnitude };
}

/** For axes: `2.5B`. */
export function shortCount(count: number): string {
  const { value, magnitude } = scale(count);
  return `${value}${magnitude.symbol}`;
}

/** For sentences: `2.5 billion`. */
export function spokenCount(count: number): string {
  const { value, magnitude } = scale(count);
  return `${value} ${magnitude.word}`.trim();
}

/** Keeps trailing zeros, so that a changing rate holds its width. */
export function steadyDigits(value: number): string {
  return value === 0 ? "0" : value.toPrecision(3);
}

/** Works on the text, because these numbers do not fit in a double. */
export function groupDigits(decimal: string): string {
  return decimal.replace(/\B(?=(\d{3})+$)/g, ",");
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
