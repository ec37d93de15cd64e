/** The desktop app, from a real browser. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { contributeThroughRestart, openApp } from "./app-rig";
import { click, launch, untilState, untilText } from "./harness";
import { ADDRESS, User } from "./program";
import { startUpstream } from "./upstream";

test("from Start to an accepted field, through a restart", async () => {
  await using user = new User();
  await contributeThroughRestart(user, (app) => app.kill("SIGTERM"));
});

test("it mines for a pool of one's own, and says who is paid", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  await using browser = await launch({ webGpu: false });
  const app = await user.app("--no-tray", "--backend=cpu", "--threads=1");
  await app.request("PATCH", "/app/settings", { quantus: { priority: "normal", "pause-on-battery": false } });
  const page = await openApp(browser, app);
  await page.locator("#workloads label", { hasText: "Quantus" }).click();
  await page.fill("#pool-url", pool.address);
  await page.fill("#pool-user", ADDRESS);
  await page.fill("#pool-password", pool.token);
  await page.press("#pool-password", "Tab");
  await untilText(page, "#terms-detail", RegExp(`pays ${ADDRESS}`));
  await click(page, "Start");
  await untilText(page, "#shares-accepted", /[1-9]/);
  assert.ok(readFileSync(join(user.data, "settings.toml"), "utf8").includes(pool.token));

  await user.ask("pause");
  await untilState(page, "paused");
  await page.reload();
  await untilState(page, "paused");
  assert.equal(await page.inputValue("#pool-password"), "");
  await user.ask("resume");
  await untilState(page, "searching");
});

test("a bad setting is refused in words, and a page with no key says so", async () => {
  await using user = new User();
  await using browser = await launch({ webGpu: false });
  const app = await user.app("--no-tray");
  const page = await openApp(browser, app);
  await page.locator("#options summary").click();
  await page.fill("#hours", "at night");
  await page.press("#hours", "Tab");
  await untilText(page, "#hours-refusal", /22:00/);

  const stranger = await browser.newPage();
  await stranger.goto(app.origin);
  await untilText(stranger, "#message", /no key/);
  assert.ok(await stranger.isDisabled("#start"));
});

test("with no tray to be had, it works and says how to stop it", {
  skip: process.platform !== "linux",
}, async () => {
  await using user = new User();
  const app = await user.app();
  await user.untilStatus(() => /no tray icon/.test(app.log));
  assert.match(app.log, /lendwatt stop/);
  await user.ask("stop");
  assert.equal((await app.ended()).code, 0);
});
