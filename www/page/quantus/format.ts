import { type RateFormat, type RateParts, scale, steadyDigits } from "../format";

export const HASH_RATE: RateFormat = {
  parts(rate: number): RateParts {
    const { value, magnitude } = scale(rate);
    return { value: steadyDigits(value), unit: `${magnitude.siPrefix}H/s` };
  },
  axisLabel(rate: number): string {
    const { value, magnitude } = scale(rate);
    return `${value}${magnitude.siPrefix}`;
  },
};

const TIME_UNITS: [name: string, seconds: number][] = [
  ["years", 365.25 * 86_400],
  ["days", 86_400],
  ["hours", 3600],
  ["minutes", 60],
];

/** Rough on purpose: the wait is an average over luck, and finer digits would only flicker. */
export function roughDuration(seconds: number): string {
  if (seconds < 1) return "under 1 second";
  const [name, size] = TIME_UNITS.find(([, size]) => seconds >= 1.5 * size) ?? ["seconds", 1];
  const count = Math.round(seconds / size);
  return count === 1 ? "1 second" : `${count.toLocaleString("en")} ${name}`;
}
