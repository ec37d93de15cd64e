/** The rules for pausing, in the Windows program under wine. */

import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";
import { Desktop, isPausedFor, isWorking, untilNow } from "./desktop";
import { unpack } from "./rig";

const WINE = resolve("scripts/wine");
/** Longer than a pause takes to begin. */
const A_WHILE_MS = 3000;

test("under wine, it gives way to a full-screen program and to a named one, and keeps the computer awake", async () => {
  using archive = unpack("x86_64-pc-windows-gnu");
  await using user = new User([WINE, "wine", join(archive.folder, "lendwatt.exe")]);
  await using desktop = new Desktop(user);
  await desktop.addScreen();
  // Its own, so that its windows are on this screen. The server outlives each program.
  user.env.WINEPREFIX = user.home;
  desktop.start(WINE, "wineserver", "--foreground", "--persistent");
  await desktop.start(WINE, "wineboot", "--init").ended();
  await using _wine = { [Symbol.asyncDispose]: () => desktop.start(WINE, "wineserver", "--kill").ended() };

  const game = join(archive.folder, "Game.exe");
  desktop.run("x86_64-w64-mingw32-gcc", "tests/platforms/desktop/game.c", "-o", game);
  const open = async (size, title) => {
    const window = desktop.start(WINE, "wine", game, size, title);
    await eventually(() => window.output);
    return window;
  };
  const practise = (option) =>
    user.start("quantus", "--practice", "--json", "--intensity=5", ...ON_ONE_THREAD, option);
  const forFullScreen = practise("--pause-on-full-screen");
  const forName = practise("--pause-while-running=GAME");
  await untilNow(forName, isWorking);
  await untilNow(forFullScreen, ({ notices }) => /Keeping this computer awake/.test(notices));

  for (const [size, title] of [
    ["maximised", "An editor"],
    ["full", "Lendwatt - Microsoft Edge"],
  ]) {
    const window = await open(size, title);
    await untilNow(forName, isPausedFor(/game is running/));
    await sleep(A_WHILE_MS);
    await window.kill("SIGKILL");
  }
  assert.ok(forFullScreen.events().every(({ state }) => state !== "paused"));

  const window = await open("full", "A game");
  const { notices } = await untilNow(forFullScreen, isPausedFor(/full-screen program is in front \(game\)/));
  assert.deepEqual(notices, []);
  await window.kill("SIGKILL");
  for (const run of [forFullScreen, forName]) await untilNow(run, isWorking);
});
