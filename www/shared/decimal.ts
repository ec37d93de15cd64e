export function isDecimal(value: unknown): boolean {
  return typeof value === "string" && /^\d+$/.test(value);
}
