import type { Problem } from "./generated/types";

/** Its message, after where it lies: in a line of the file, or else at the control with this label. */
export function withPlace({ key, line, message }: Problem, label?: string): string {
  if (line !== null) return `Line ${line} of settings.toml${key ? `, ${key}` : ""}: ${message}`;
  const place = label ?? key;
  return place ? `${place}: ${message}` : message;
}
