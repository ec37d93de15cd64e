import { execFileSync } from "node:child_process";

export function residentMegabytes(pid: number | undefined): number {
  return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;
}
