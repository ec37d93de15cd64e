/** The Windows archive, unpacked, and a wine to run it in. One machine can have only one at a time. */

import { join, resolve } from "node:path";
import { display, Run, User } from "../browser/program";
import { unpack } from "./rig";

export const WINE = resolve("scripts/wine");

/** It sets DISPLAY. `user()` is one whose program is `lendwatt.exe`, and `start` starts any other. */
export async function startWine() {
  const archive = unpack("x86_64-pc-windows-gnu");
  const screen = await display();
  process.env.DISPLAY = screen.name;
  // It outlives each program, so that none waits for it to start.
  const server = new Run([WINE, "sh", "-c", "mkdir -p ~/.wine && exec wineserver --foreground --persistent"]);
  const boot = new Run([WINE, "wineboot", "--init"]);
  await boot.ended();
  const program = join(archive.folder, "lendwatt.exe");
  return {
    folder: archive.folder,
    program,
    user: () => new User([WINE, "wine", program]),
    start: (...words) => new Run([WINE, "wine", ...words]),
    async [Symbol.asyncDispose]() {
      // Asked so, it ends its programs too.
      await server.kill("SIGINT");
      for (const run of [boot, server, screen]) await run[Symbol.asyncDispose]();
      archive[Symbol.dispose]();
    },
  };
}
