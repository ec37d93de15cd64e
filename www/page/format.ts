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
  { size: 1e24, word: "septillion", symbol: "Sp", siPrefix: "Y" },
  { size: 1e21, word: "sextillion", symbol: "Sx", siPrefix: "Z" },
  { size: 1e18, word: "quintillion", symbol: "Qi", siPrefix: "E" },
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
  // Again, since a double holds the largest magnitudes inexactly.
  return { value: Number((rounded / magnitude.size).toPrecision(3)), magnitude };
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

const TIME_UNITS: [name: string, seconds: number][] = [
  ["years", 365.25 * 86_400],
  ["days", 86_400],
  ["hours", 3600],
  ["minutes", 60],
];

/** Rough on purpose: these are estimates, and finer digits would only flicker. */
export function roughDuration(seconds: number): string {
  if (seconds < 1) return "under 1 second";
  const [name, size] = TIME_UNITS.find(([, size]) => seconds >= 1.5 * size) ?? ["seconds", 1];
  const count = Math.round(seconds / size);
  return count === 1 ? "1 second" : `${count.toLocaleString("en")} ${name}`;
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `1 field`, or `2,500 fields`. */
export function counted(count: number | string, noun: string): string {
  return `${groupDigits(String(count))} ${noun}${String(count) === "1" ? "" : "s"}`;
}

/** For the engine's sentences, whose numbers are bare for terminals. Ports and parts of names are left alone. */
export function groupNumbers(sentence: string): string {
  return sentence.replace(/(?<=^|[ (])\d{5,}\b(?![:/]|\.\w)/g, groupDigits);
}

/** Such as `37%, 5 seconds left`. */
export function progressText(progress: number, secondsLeft: number | null): string {
  return `${Math.floor(progress * 100)}%${secondsLeft ? `, ${roughDuration(secondsLeft)} left` : ""}`;
}

/** With a capital and a full stop. */
export function sentence(clause: string): string {
  return clause.charAt(0).toUpperCase() + clause.slice(1).replace(/(?<![.?!])$/, ".");
}
