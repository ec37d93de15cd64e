/** The rules for pausing, on a real X server and bus. The rules themselves are tested in `src/pausing`. */

import assert from "node:assert/strict";
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openApp } from "../browser/app-rig";
import { launch, PROGRAM, untilText } from "../browser/harness";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";
import { Desktop, isPausedFor, isWorking, untilNow } from "./desktop";

/** Longer than a pause takes to begin. */
const A_WHILE_MS = 3000;
const GENTLY = ["quantus", "--practice", "--json", "--intensity=5"];
const ON_ANY_DEVICE = ON_ONE_THREAD.filter((option) => !option.startsWith("--backend"));
const [FIRST_CARD, SECOND_CARD] = ["0000:f0:00.0", "0000:f1:00.0"];

const practise = (user, ...options) => user.start(...GENTLY, ...ON_ONE_THREAD, ...options);
const workersOf = ({ child: { pid } }) =>
  readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
  );

/** So that no reader sees half of it. */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, `${text}\n`);
  renameSync(`${path}.new`, path);
}

async function startApp(user, backend = "cpu") {
  const gently = 'threads = 1\nintensity = 5\npriority = "normal"\npause-on-battery = false';
  write(join(user.data, "settings.toml"), `[quantus]\npractice = true\nbackend = "${backend}"\n${gently}`);
  const app = await user.app("--no-tray");
  await app.request("POST", "/app/start/quantus");
  let last = null;
  const status = async () => {
    last = await (await app.request("GET", "/run/status")).json();
    return last;
  };
  const untilStatus = (isWanted) =>
    eventually(
      async () => isWanted(await status()) && last,
      () => `${isWanted}\n${JSON.stringify(last)}\n${app.log}`,
    );
  await untilStatus(isWorking);
  return Object.assign(app, { status, untilStatus });
}

/** Two NVIDIA cards that compute nothing, so that the CPU does the work. Returns the file of one of their readings. */
function addCards(user, desktop) {
  const compile = (source, name) =>
    desktop.run("cc", "-shared", "-fPIC", source, "-o", join(user.home, name));
  compile("tests/native/cuda/idle_driver.c", "libcuda.so");
  compile("tests/platforms/desktop/nvml.c", "libnvidia-ml.so.1");
  Object.assign(user.env, { CARDS: user.home, LD_LIBRARY_PATH: user.home, VK_DRIVER_FILES: "none" });
  return (card, kind) => join(user.home, `${card}.${kind}`);
}

describe("giving way", { concurrency: 3 }, () => {
  test("the app ends its worker for a full-screen program, but not for its own page, and goes on after", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    await desktop.addScreen();
    const app = await startApp(user);
    const terminal = practise(user);

    (await desktop.openWindow("Lendwatt - Chromium")).setFullScreen(true);
    await sleep(A_WHILE_MS);
    assert.doesNotMatch((await app.status()).message, /Paused/);

    const game = await desktop.openWindow("A game");
    game.setFullScreen(true);
    await app.untilStatus(isPausedFor(/full-screen program is in front \(xlogo\)/));
    await eventually(() => workersOf(app).length === 0);
    const paused = await app.status();
    assert.deepEqual([paused.run, paused.state, paused.error], ["running", "waiting", null]);
    assert.match(paused.message, /full-screen/);

    await game.kill("SIGTERM");
    await app.untilStatus(({ hashes }) => hashes > paused.hashes);
    await untilNow(terminal, isWorking);
    assert.ok(terminal.events().every(({ state }) => state !== "paused"));
  });

  for (const [kind, onSleep] of [
    ["gnome", 4],
    ["kde", 1],
    ["logind", "sleep"],
  ]) {
    test(`with ${kind}, it holds off sleep alone, and lets go for a film, a pause or its end`, async () => {
      await using user = new User();
      await using desktop = new Desktop(user);
      const locks = await desktop.addPowerManager(kind);
      const ours = () => locks().filter(({ who }) => who === "Lendwatt");
      const app = await startApp(user);
      await app.untilStatus(({ notices }) => /Keeping this computer awake/.test(notices));
      await sleep(A_WHILE_MS);
      assert.deepEqual(locks(), [{ who: "Lendwatt", what: onSleep }]);

      const film = await desktop.playFilm(kind);
      const { notices } = await app.untilStatus(isPausedFor(/screen saver/));
      assert.deepEqual(notices, []);
      await eventually(() => ours().length === 0);
      await film.kill("SIGTERM");
      for (const [order, count] of [
        ["resume", 1],
        ["pause", 0],
        ["resume", 1],
        ["stop", 0],
      ]) {
        await user.ask(order);
        await eventually(() => ours().length === count);
      }
    });
  }

  test("the app keeps the computer awake while it replaces a worker that has crashed", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    const locks = await desktop.addPowerManager("gnome");
    const app = await startApp(user);
    const saysSo = ({ notices }) => /Keeping this computer awake/.test(notices);
    await app.untilStatus(saysSo);

    const [worker] = workersOf(app);
    process.kill(Number(worker), "SIGKILL");
    let fewestLocks = 1;
    await app.untilStatus((status) => {
      fewestLocks = Math.min(fewestLocks, locks().length);
      return workersOf(app).some((next) => next !== worker) && saysSo(status);
    });
    assert.deepEqual([fewestLocks, locks().length], [1, 1]);
  });

  test("keeping awake can be turned off, and Xfce tells of a film", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    const locks = await desktop.addPowerManager("logind");
    await untilNow(practise(user, "--keep-awake=false"), isWorking);
    await sleep(A_WHILE_MS);
    assert.deepEqual(locks(), []);

    await using other = new User();
    await using xfce = new Desktop(other);
    await xfce.addPowerManager("xfce");
    const run = practise(other, "--pause-on-video");
    await untilNow(run, isWorking);
    await xfce.playFilm("xfce");
    await untilNow(run, isPausedFor(/screen saver/));
  });

  test("a film that tells only the X server pauses the work, and is not time away", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    await desktop.addScreen();
    const runs = [practise(user, "--pause-on-video"), practise(user, "--idle-minutes=0.02")];
    for (const run of runs) await untilNow(run, isWorking);
    const film = await desktop.playFilm("x11");
    for (const run of runs) await untilNow(run, isPausedFor(/film/));
    await film.kill("SIGTERM");
    for (const run of runs) await untilNow(run, isWorking);
  });

  test("a display that hangs neither hangs a run nor lifts a rule unseen", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    const screen = await desktop.addScreen();
    const whenIdle = practise(user, "--idle-minutes=0.01");
    const givingWay = practise(user, "--pause-on-full-screen");
    for (const run of [whenIdle, givingWay]) await untilNow(run, isWorking);

    screen.child.kill("SIGSTOP");
    const late = practise(user, "--idle-minutes=0.01");
    await untilNow(whenIdle, isPausedFor(/until the desktop says again/));
    await untilNow(givingWay, ({ notices, rate }) => rate > 0 && /not telling.*full-screen/.test(notices));
    assert.match((await late.ended()).log, /--idle-minutes cannot be honoured.*did not answer/);
    await whenIdle.kill("SIGTERM");
    assert.equal(whenIdle.child.exitCode, 0);

    screen.child.kill("SIGCONT");
    await untilNow(givingWay, ({ notices }) => notices.length === 0);
  });

  test("the page sets the rules, and a program that is named there pauses the work while it runs", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    const app = await startApp(user);
    await using browser = await launch({ webGpu: false });
    const page = await openApp(browser, app);
    const isSaved = (text) => readFileSync(join(user.data, "settings.toml"), "utf8").includes(text);
    await page.click("#options summary");
    // This machine cannot tell any of these, so a box that is ticked again must be the default again.
    for (const key of ["pause-on-full-screen", "pause-on-video", "pause-on-busy-gpu", "keep-awake"]) {
      await page.uncheck(`[data-setting=${key}]`);
      await eventually(() => isSaved(`${key} = false`));
      await page.check(`[data-setting=${key}]`);
      await eventually(() => !isSaved(key));
    }
    const asked = await app.request("PATCH", "/app/settings", { quantus: { "pause-on-full-screen": true } });
    assert.match(await asked.text(), /does not say what is in front/);
    await page.fill("#pause-while-running", "lendwatt-none, A Long-Named Editor.exe,");
    await page.press("#pause-while-running", "Tab");

    const program = join(user.home, "a long-named editor");
    copyFileSync("/bin/sleep", program);
    const editor = desktop.start(program, "1000");
    await untilText(page, "#message", /a long-named editor is running/);
    await editor.kill("SIGTERM");
    await app.untilStatus(isWorking);
  });

  test("another program's load on a GPU pauses the app, and its worker's does not", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    const loads = addCards(user, desktop)(SECOND_CARD, "loads");
    const app = await startApp(user, "auto");
    write(loads, `${workersOf(app)[0]} 99`);
    await sleep(A_WHILE_MS);
    assert.doesNotMatch((await app.status()).message, /Paused/);

    write(loads, `${workersOf(app)[0]} 50\n${desktop.start("sleep", "1000").child.pid} 45`);
    await app.untilStatus(isPausedFor(/using the GPU \(sleep\)/));
    await eventually(() => workersOf(app).length === 0);
    rmSync(loads);
    await app.untilStatus(isWorking);
  });

  test("a limit on temperature needs every card's sensor, and pauses when one falls silent", async () => {
    await using user = new User();
    await using desktop = new Desktop(user);
    const reading = addCards(user, desktop);
    const start = () => user.start(...GENTLY, ...ON_ANY_DEVICE, "--max-temperature=80");
    write(reading(FIRST_CARD, "celsius"), 60);
    assert.match((await start().ended()).log, /Idle Card does not tell its temperature/);

    const second = reading(SECOND_CARD, "celsius");
    write(second, 80);
    const run = start();
    await untilNow(run, isPausedFor(/reached 80 °C/));
    write(second, 75);
    await untilNow(run, isWorking);
    rmSync(second);
    await untilNow(run, isPausedFor(/until Idle Card tells its temperature again/));
  });

  test("a laptop whose battery discharges is on mains while its adapter is online", async () => {
    const withOwnSupplies = 'mount --bind "$HOME/supplies" /sys/class/power_supply && exec "$@"';
    await using user = new User(["unshare", "--mount", "sh", "-c", withOwnSupplies, "sh", PROGRAM]);
    await using desktop = new Desktop(user);
    const locks = await desktop.addPowerManager("logind");
    const supply = (name, facts) => {
      for (const [file, value] of Object.entries(facts))
        write(join(user.home, "supplies", name, file), value);
    };
    const charge = { energy_now: 4e7, energy_full: 5e7, energy_full_design: 5e7, voltage_now: 12e6 };
    supply("BAT0", { type: "Battery", status: "Discharging", ...charge });
    supply("AC", { type: "Mains", online: 1 });
    const [pausing, workingOn] = [practise(user, "--pause-on-battery"), practise(user)];
    await untilNow(pausing, isWorking);
    await eventually(() => locks().length === 2);

    supply("AC", { online: 0 });
    await untilNow(pausing, isPausedFor(/on battery/));
    await eventually(() => locks().length === 0);
    await untilNow(workingOn, (status) => isWorking(status) && status.notices.length === 0);
  });
});
