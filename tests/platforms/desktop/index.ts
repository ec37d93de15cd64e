/** A desktop of a test's own: an X server with a window manager, a private D-Bus, and programs on them. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { display, eventually, Run, type User } from "../../browser/program";

/** Debian's, which has the bindings for D-Bus. */
const PYTHON = "/usr/bin/python3";

/** Each part that is added goes into the user's environment, and so reaches the programs that start after it. */
export class Desktop {
  private readonly runs: Run[] = [];

  constructor(private readonly user: User) {}

  start(...words: string[]): Run {
    const run = new Run(words, { env: this.user.env });
    this.runs.unshift(run);
    return run;
  }

  run(program: string, ...words: string[]): string {
    return execFileSync(program, words, { env: this.user.env, encoding: "utf8" });
  }

  /** Returns the X server. */
  async addScreen(): Promise<Run> {
    const screen = await display();
    this.runs.unshift(screen);
    this.user.env.DISPLAY = screen.name;
    this.user.env.XDG_SESSION_TYPE = "x11";
    const manager = this.start("openbox", "--sm-disable", "--startup", "echo ready");
    await eventually(() => manager.output.includes("ready"));
    return screen;
  }

  /** It opens in front. */
  async openWindow(title: string) {
    const run = this.start("xlogo", "-title", title);
    await eventually(() => this.run("wmctrl", "-l").includes(title));
    const setFullScreen = (isFull: boolean) =>
      this.run("wmctrl", "-F", "-r", title, "-b", `${isFull ? "add" : "remove"},fullscreen`);
    return Object.assign(run, { setFullScreen });
  }

  /** One bus stands for both the session's and the system's. Returns a way to list the locks that are held. */
  async addPowerManager(kind: string) {
    const address = `unix:path=${join(this.user.home, "bus")}`;
    const bus = this.start("dbus-daemon", "--session", "--print-address", `--address=${address}`);
    await eventually(() => bus.output);
    this.user.env.DBUS_SESSION_BUS_ADDRESS = address;
    this.user.env.DBUS_SYSTEM_BUS_ADDRESS = address;
    const service = this.start(PYTHON, join(import.meta.dirname, "services.py"), kind);
    await service.until(() => true);
    return () => service.events().at(-1);
  }

  async playFilm(kind: string): Promise<Run> {
    const film = this.start(PYTHON, join(import.meta.dirname, "film.py"), kind);
    await eventually(
      () => film.output,
      () => film.log,
    );
    return film;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const run of this.runs) await run[Symbol.asyncDispose]();
  }
}

/** Waits for the latest status of a run with `--json` to be a wanted one. */
export function untilNow(run: Run, isWanted) {
  const latest = () => run.events().findLast(({ event }) => event === "status");
  return eventually(
    () => latest() && isWanted(latest()) && latest(),
    () => `${isWanted}\n${JSON.stringify(latest())}\n${run.log}`,
  );
}

export const isWorking = ({ rate }) => rate > 0;
export const isPausedFor =
  (reason: RegExp) =>
  ({ message, rate }) =>
    rate === 0 && reason.test(message);
