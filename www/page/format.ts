interface Magnitude {
  size: number;
  word: string;
  symbol: string;
}

const ONES: Magnitude = { size: 1, word: "", symbol: "" };
const MAGNITUDES: Magnitude[] = [
  { size: 1e15, word: "quadrillion", symbol: "Q" },
  { size: 1e12, word: "trillion", symbol: "T" },
  { size: 1e9, word: "billion", symbol: "B" },
  { size: 1e6, word: "million", symbol: "M" },
  { size: 1e3, word: "thousand", symbol: "k" },
];

function scale(count: number): { value: number; magnitude: Magnitude } {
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
export function rateParts(rate: number): { value: string; unit: string } {
  const { value, magnitude } = scale(rate);
  return {
    value: rate === 0 ? "0" : value.toPrecision(3),
    unit: `${magnitude.word} numbers a second`.trim(),
  };
}

/** Works on the text, because these numbers do not fit in a double. */
export function groupDigits(decimal: string): string {
  return decimal.replace(/\B(?=(\d{3})+$)/g, ",");
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
