/** Starting at login, as Linux's desktops keep it. */

import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PROGRAM } from "../browser/harness";
import { eventually, Run, User } from "../browser/program";

const ON_LINUX = { skip: process.platform !== "linux" && "other systems keep it elsewhere" };
const entryIn = (user, folder = ".config") => join(user.home, folder, "autostart/Lendwatt.desktop");

test("starting at login is off until it is turned on", ON_LINUX, async () => {
  await using user = new User();
  const entry = entryIn(user);
  assert.deepEqual([await user.ask("autostart"), existsSync(entry)], [{ autostart: false }, false]);
  assert.deepEqual(await user.ask("autostart", "on"), { autostart: true });
  assert.ok(readFileSync(entry, "utf8").includes(`app --at-login --data "${user.data}"`));
  assert.deepEqual([await user.ask("autostart", "OFF"), existsSync(entry)], [{ autostart: false }, false]);
  assert.deepEqual(await user.ask("autostart", "off"), { autostart: false });

  user.start("app", "--at-login", "--no-tray");
  await eventually(async () => (await user.run("status")).code === 0);
  assert.equal((await user.ask("status")).state, "idle");
});

test("an entry that the desktop has turned off is off, until it is turned on here", ON_LINUX, async () => {
  await using user = new User();
  for (const line of ["Hidden=true", "X-GNOME-Autostart-enabled=false"]) {
    assert.deepEqual(await user.ask("autostart", "on"), { autostart: true });
    appendFileSync(entryIn(user), `${line}\n`);
    assert.deepEqual(await user.ask("autostart"), { autostart: false }, line);
  }
});

test("the entry is where XDG_CONFIG_HOME says, if that is a whole path", ON_LINUX, async () => {
  await using user = new User();
  const places = () => [".config", "moved"].map((folder) => existsSync(entryIn(user, folder)));
  user.env.XDG_CONFIG_HOME = join(user.home, "moved");
  assert.deepEqual([await user.ask("autostart", "on"), places()], [{ autostart: true }, [false, true]]);
  assert.deepEqual([await user.ask("autostart", "off"), places()], [{ autostart: false }, [false, false]]);
  user.env.XDG_CONFIG_HOME = "";
  assert.deepEqual([await user.ask("autostart", "on"), places()], [{ autostart: true }, [true, false]]);
});

test("a program that macOS has put in a passing place is never started at login", ON_LINUX, async () => {
  await using user = new User();
  const folder = join(user.home, "T/AppTranslocation/1/d/Lendwatt.app/Contents/MacOS");
  mkdirSync(folder, { recursive: true });
  copyFileSync(PROGRAM, join(folder, "lendwatt"));
  const start = (...words) =>
    new Run([join(folder, "lendwatt"), ...words, "--data", user.data], { env: user.env });

  await using refused = start("autostart", "on");
  const { code, log } = await refused.ended();
  assert.deepEqual([code, existsSync(entryIn(user))], [1, false]);
  assert.match(log, /drag it to Applications/);

  await user.ask("autostart", "on");
  const entry = readFileSync(entryIn(user), "utf8");
  await using app = start("app", "--json", "--no-open", "--no-tray");
  await app.until(({ url }) => url);
  assert.equal(readFileSync(entryIn(user), "utf8"), entry);
});
