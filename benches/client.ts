/** The real program, contributing from a data folder of its own. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PROGRAM } from "../tests/browser/harness";
import { cpuSeconds, residentMegabytes } from "./usage";

export interface Client extends AsyncDisposable {
  /** Throws if it has ended. */
  megabytes(): number;
  results(): number;
  /** Numbers or hashes searched, as of its latest status, and when that came. */
  progress(): { searched: number; at: number };
  /** On Linux. */
  cpuSeconds(): number;
}

export function contribute(...options: string[]): Client {
  const data = mkdtempSync(join(tmpdir(), "lendwatt-"));
  const client = spawn(PROGRAM, [...options, "--json", "--no-metrics", "--data", data], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(client, "exit");
  let results = 0;
  let progress = { searched: 0, at: performance.now() };
  createInterface(client.stdout).on("line", (line: string): void => {
    const { event, searched, hashes } = JSON.parse(line);
    if (event === "result") results++;
    if (event === "status") progress = { searched: Number(searched ?? hashes), at: performance.now() };
  });
  return {
    megabytes(): number {
      const ending = client.exitCode ?? client.signalCode;
      if (ending !== null) throw new Error(`lendwatt ${options[0]} ended with ${ending}.`);
      return residentMegabytes(client.pid);
    },
    results: (): number => results,
    progress: () => progress,
    cpuSeconds: (): number => cpuSeconds(client.pid),
    async [Symbol.asyncDispose](): Promise<void> {
      client.kill();
      await exited;
      rmSync(data, { recursive: true });
    },
  };
}
