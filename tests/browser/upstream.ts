/** The test node or pool of tests/upstream/, which `cargo test --release` builds. */

import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { PROGRAM } from "./harness";
import { ADDRESS } from "./program";

export interface Upstream extends AsyncDisposable {
  address: string;
  pin: string;
  /** The node's token, or the pool's password. */
  token: string;
  /** The options that make `lendwatt serve` mine for it. */
  options: string[];
  newJob(difficulty?: number): void;
  /** Sends this to every miner. */
  say(message: unknown): void;
  /** Has a pool answer valid shares with these fields, from its next event `ready`. */
  answer(fields: unknown): void;
  /** Waits for the next event of this kind, passing over others. Jobs count from "1". */
  until(event: "login" | "accepted" | "ready", job?: string): Promise<void>;
}

export async function startUpstream(kind: "node" | "tcp" | "tls", difficulty: number): Promise<Upstream> {
  const child = spawn(
    join(dirname(PROGRAM), "examples/test-upstream"),
    [kind, `--difficulty=${difficulty}`],
    {
      stdio: ["pipe", "pipe", "inherit"],
    },
  );
  await once(child, "spawn");
  const exited = once(child, "exit");
  // With no limit, so that a pool whose events no one reads is never held up.
  const lines = on(createInterface(child.stdout), "line", { close: ["close"] });
  const next = async (): Promise<Record<"address" | "pin" | "token" | "event" | "job_id", string>> => {
    const { done, value } = await lines.next();
    if (done) throw new Error("the test upstream has ended");
    return JSON.parse(value[0]);
  };
  const { address, pin, token } = await next();
  const source =
    kind === "node"
      ? [`--node-addr=${address}`, `--auth-token=${token}`]
      : [`--stratum=stratum+${kind}://${address}`, `--user=${ADDRESS}.1`, `--password=${token}`];
  return {
    address,
    pin,
    token,
    options: kind === "tcp" ? source : [...source, `--tls-cert-sha256=${pin}`],
    newJob: (difficulty) => child.stdin.write(`${JSON.stringify({ job: { difficulty } })}\n`),
    say: (message) => child.stdin.write(`${JSON.stringify({ say: JSON.stringify(message) })}\n`),
    answer: (fields) => child.stdin.write(`${JSON.stringify({ answer: fields })}\n`),
    async until(event, job): Promise<void> {
      let heard = await next();
      while (heard.event !== event || (job && heard.job_id !== job)) heard = await next();
    },
    async [Symbol.asyncDispose](): Promise<void> {
      child.kill();
      await exited;
    },
  };
}
