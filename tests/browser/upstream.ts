/** The test node or pool of tests/upstream/, which `cargo test --release` builds. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export interface Upstream extends AsyncDisposable {
  /** The node's token, or the pool's password. */
  token: string;
  /** The options that make `lendwatt serve` mine for it. */
  options: string[];
  newJob(): void;
  /** Waits for the next event of this kind, passing over others. */
  until(event: "login" | "accepted"): Promise<void>;
}

export async function startUpstream(kind: "node" | "tcp" | "tls", difficulty: number): Promise<Upstream> {
  const child = spawn("target/release/examples/test-upstream", [kind, `--difficulty=${difficulty}`], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async (): Promise<Record<"address" | "pin" | "token" | "event", string>> => {
    const { done, value } = await lines.next();
    if (done) throw new Error("the test upstream has ended");
    return JSON.parse(value);
  };
  const { address, pin, token } = await next();
  const source =
    kind === "node"
      ? [`--node-addr=${address}`, `--auth-token=${token}`]
      : [
          `--stratum=stratum+${kind}://${address}`,
          "--user=qzjTEwCDN6vQ6g4C5dq2NBJ2yxkZ9XtJzprerRgPpmj3ay16V.1",
          `--password=${token}`,
        ];
  return {
    token,
    options: kind === "tcp" ? source : [...source, `--tls-cert-sha256=${pin}`],
    newJob: () => child.stdin.write('{"job":{}}\n'),
    async until(event): Promise<void> {
      while ((await next()).event !== event);
    },
    async [Symbol.asyncDispose](): Promise<void> {
      child.kill();
      await exited;
    },
  };
}
