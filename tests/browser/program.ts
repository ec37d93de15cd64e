/** The real program as a process, on this system or under an emulator. The benchmarks use this too. */

import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PROGRAM } from "./harness";

/** Only so that a broken test fails and does not hang. */
const DEADLINE_MS = 180_000;
/** Any other is one that a test has started. */
const REAL_DISPLAY = process.env.DISPLAY;
/** A busy machine would starve the search at its usual priority, and a laptop's battery would pause it. */
export const ON_ONE_THREAD = [
  "--backend=cpu",
  "--threads=1",
  "--priority=normal",
  "--pause-on-battery=false",
  "--no-metrics",
];
export const ADDRESS = "qzjTEwCDN6vQ6g4C5dq2NBJ2yxkZ9XtJzprerRgPpmj3ay16V";

// biome-ignore lint/suspicious/noExplicitAny: each kind of event has its own fields
export type Event = Record<string, any>;

export async function eventually<T>(
  look: () => T | Promise<T>,
  describe: () => string = () => String(look),
): Promise<NonNullable<T>> {
  for (const began = Date.now(); Date.now() - began < DEADLINE_MS; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`This never came: ${describe()}`);
}

/** Its output goes to files, which every emulator can write. */
export class Run implements AsyncDisposable {
  readonly child: ChildProcess;
  private readonly scratch = mkdtempSync(join(tmpdir(), "lendwatt-"));

  constructor([program = "", ...words]: string[], options: SpawnOptions & { input?: "pipe" } = {}) {
    const files = ["output", "log"].map((name) => openSync(join(this.scratch, name), "w"));
    this.child = spawn(program, words, { ...options, stdio: [options.input ?? "ignore", ...files] });
    files.forEach(closeSync);
  }

  get output(): string {
    return readFileSync(join(this.scratch, "output"), "utf8");
  }

  get log(): string {
    return readFileSync(join(this.scratch, "log"), "utf8");
  }

  get hasEnded(): boolean {
    return (this.child.exitCode ?? this.child.signalCode) !== null;
  }

  events(): Event[] {
    return this.output
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  until(isWanted: (event: Event) => unknown): Promise<Event> {
    const story = (): string => `${isWanted}\n${this.output.slice(-2000)}\n${this.log}`;
    const look = (): Event | undefined => {
      const [hadEnded, found] = [this.hasEnded, this.events().find(isWanted)];
      if (hadEnded && !found) throw new Error(`It ended before ${story()}`);
      return found;
    };
    return eventually(look, story);
  }

  async ended(): Promise<{ code: number | null; output: string; log: string }> {
    await eventually(
      () => this.hasEnded,
      () => `its end\n${this.log}`,
    );
    return { code: this.child.exitCode, output: this.output, log: this.log };
  }

  async kill(signal: NodeJS.Signals): Promise<void> {
    if (this.hasEnded) return;
    this.child.kill(signal);
    await once(this.child, "exit");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.kill("SIGKILL");
    rmSync(this.scratch, { recursive: true });
  }
}

/** Their ids, on Linux. */
export function childrenOf({ child: { pid } }: Run): number[] {
  const ofThread = (thread: string): string => {
    try {
      return readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8");
    } catch (error) {
      // A thread may end once it has been listed.
      if (["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) return "";
      throw error;
    }
  };
  return readdirSync(`/proc/${pid}/task`).map(ofThread).join("").split(" ").filter(Boolean).map(Number);
}

/** A user with a home and a data folder of their own. All that they have started ends with them. */
export class User implements AsyncDisposable {
  readonly home = mkdtempSync(join(tmpdir(), "lendwatt-"));
  readonly data = join(this.home, "data");
  /** With no desktop, since the app would give way to whatever is on the real one. */
  env: NodeJS.ProcessEnv = {
    ...process.env,
    HOME: this.home,
    XDG_CONFIG_HOME: join(this.home, ".config"),
    DISPLAY: process.env.DISPLAY === REAL_DISPLAY ? undefined : process.env.DISPLAY,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.home}/no-bus`,
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${this.home}/no-bus`,
  };
  private readonly runs: Run[] = [];

  /** `launcher` is the words that start the program. */
  constructor(private readonly launcher: string[] = [PROGRAM]) {}

  start(...words: string[]): Run {
    const run = new Run([...this.launcher, ...words, "--data", this.data], { env: this.env });
    this.runs.push(run);
    return run;
  }

  run(...words: string[]): ReturnType<Run["ended"]> {
    return this.start(...words).ended();
  }

  /** What a command that must succeed prints. */
  async ask(...words: string[]): Promise<Event> {
    const { code, output, log } = await this.run(...words, "--json");
    if (code !== 0) throw new Error(`${words.join(" ")} ended with ${code}: ${log}${output}`);
    return JSON.parse(output || "null");
  }

  untilStatus(isWanted: (status: Event) => unknown): Promise<Event> {
    let last = "";
    const look = async (): Promise<Event | undefined> => {
      last = (await this.run("status", "--json")).output;
      return last
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
        .find(isWanted);
    };
    return eventually(look, () => `${isWanted}\n${last}`);
  }

  async serve(...words: string[]): Promise<Run & { url: string }> {
    const listen = words.some((word) => word.startsWith("--listen")) ? [] : ["--listen=0"];
    const run = this.start("serve", "--json", ...listen, ...words);
    return Object.assign(run, { url: (await run.until(({ url }) => url)).url });
  }

  /** `request` asks it with its key. */
  async app(...words: string[]): Promise<App> {
    const run = this.start("app", "--json", "--no-open", ...words);
    const { url } = await run.until(({ url }) => url);
    const { origin, hash } = new URL(url);
    const headers = { authorization: `Bearer ${hash.slice(1)}`, "content-type": "application/json" };
    const request = (method: string, path: string, body?: unknown): Promise<Response> =>
      fetch(origin + path, { method, headers, body: JSON.stringify(body) });
    return Object.assign(run, { url, origin, key: hash.slice(1), request });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const run of this.runs) await run[Symbol.asyncDispose]();
    // An app's child may still be saving.
    await rm(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}

export interface App extends Run {
  url: string;
  origin: string;
  key: string;
  request(method: string, path: string, body?: unknown): Promise<Response>;
}

/** An X server with nothing on it. */
export async function display(): Promise<Run & { name: string }> {
  const run = new Run(["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]);
  return Object.assign(run, { name: `:${await eventually(() => run.output.trim())}` });
}
