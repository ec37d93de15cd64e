/** What a newcomer meets on the app's page. */

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openApp, startApp } from "./app-rig";
import { assertAccessible } from "./axe";
import { click, launch, serve, untilState, untilText } from "./harness";
import { ADDRESS, eventually, User } from "./program";

/** What a browser leaves of a screen of 1366 by 768. */
const LAPTOP = { width: 1366, height: 650 };

const saved = (user) => readFileSync(join(user.data, "settings.toml"), "utf8");
const chooseMining = (page) => page.locator("#workloads label", { hasText: "Quantus" }).click();
const answer = (page, name) => page.locator("#first-start").getByRole("button", { name }).click();

async function assertStartIsInView(page) {
  const bottom = await page.locator("#start").evaluate((it) => it.getBoundingClientRect().bottom + scrollY);
  assert.ok(bottom <= LAPTOP.height, `Start ends at ${bottom}`);
}

test("the app's page", { timeout: 400_000 }, async (t) => {
  await using browser = await launch({ webGpu: false });

  await t.test("asks at the first Start, chooses nothing itself, and remembers a trial", async () => {
    await using user = new User();
    await using page = await openApp(browser, await startApp(user, { nice: "intensity = 5" }));
    assert.equal(await page.locator("#destination :checked").count(), 0);
    await click(page, "Start");
    await untilText(
      page,
      "#first-start:visible",
      /Recommended.*nicenumbers\.net.*It is sent your\s+results/s,
    );
    await assertAccessible(page);
    await page.keyboard.press("Enter");
    assert.ok(await page.isVisible("#first-start"));
    await page.keyboard.press("Escape");
    await click(page, "Start");
    await answer(page, "Cancel");
    assert.equal((await user.ask("status")).state, "idle");
    assert.doesNotMatch(saved(user), /api-base/);

    await click(page, "Start");
    await answer(page, "Only try it here");
    await untilState(page, "searching");
    assert.match(saved(user), /api-base = "local"/);
    await click(page, "Stop");
    await user.untilStatus(({ run }) => run === "stopped");
    await page.reload();
    await click(page, "Start");
    await untilState(page, "searching");
    assert.ok(await page.isChecked("#to-local"));

    await click(page, "Pause for 1 hour");
    await untilText(page, "#message", /^Paused until \d\d:\d\d/);
    const minutes = (Date.parse((await user.ask("status")).pausedUntil) - Date.now()) / 60_000;
    assert.ok(minutes > 55 && minutes <= 60, `${minutes}`);
    await click(page, "Pause until tomorrow");
    await untilText(page, "#message", /^Paused until 06:00/);
    await click(page, "Resume");
    await untilState(page, "searching");
  });

  await t.test(
    "saves the public search before it starts, and leads to the box for a group's server",
    async () => {
      await using user = new User();
      await using page = await openApp(browser, await startApp(user, { nice: "" }));
      // No test may contact the public search, so the app never hears of this Start.
      let savedAtStart = "";
      await page.route("**/app/start/*", (route) => {
        savedAtStart = saved(user);
        return route.fulfill({ body: "" });
      });
      await click(page, "Start");
      await answer(page, "Enter a group’s server");
      await page.waitForSelector("#server-url:focus");
      assert.ok(await page.isChecked("#to-other"));

      await page.reload();
      await click(page, "Start");
      await answer(page, "Join the public search");
      assert.match(await eventually(() => savedAtStart), /api-base = "public"/);
    },
  );

  await t.test("opens with a bad settings.toml, and says where the fault is", async () => {
    await using user = new User();
    const file = join(user.data, "settings.toml");
    mkdirSync(user.data);
    writeFileSync(file, '[nice]\nintensity = "lots"\n');
    await using page = await openApp(browser, await user.app("--no-tray"));
    await untilText(page, "#settings-problems:visible", /Line 2.*percentage/s);
    assert.equal(await page.textContent("#settings-file"), file);
    writeFileSync(file, "[nice]\nintensity = 40\n");
    await page.waitForSelector("#settings-problems", { state: "hidden" });

    // The app reads the file between writing it and answering.
    const isSave = (reply) => reply.request().method() === "PATCH";
    await Promise.all([page.waitForResponse(isSave), page.check("#to-local")]);
    const good = saved(user);
    assert.match(good, /local/);
    // In one step, since an empty file would be a good one with no destination.
    writeFileSync(`${file}.new`, good.replace("40", '"lots"'));
    renameSync(`${file}.new`, file);
    await page.waitForSelector("#settings-problems");
    await click(page, "Start");
    await untilText(page, "#error", /^Line 2 of settings\.toml, intensity: It must/);
    writeFileSync(file, good);
    await page.waitForSelector("#error:empty", { state: "attached" });
    assert.ok(!existsSync(join(user.data, "app.json")));
  });

  await t.test("has Start in view on a small laptop, as a site's page has", async () => {
    await using user = new User();
    const quantus = `url = ["127.0.0.1:1", "127.0.0.1:2"]\nuser = "${ADDRESS}"`;
    await using page = await openApp(browser, await startApp(user, { nice: 'api-base = "local"', quantus }));
    await page.setViewportSize(LAPTOP);
    await page.waitForSelector("#local-note");
    await assertStartIsInView(page);
    await chooseMining(page);
    await untilText(page, "#terms-detail", /pays/);
    await assertStartIsInView(page);

    await using server = await serve();
    await page.goto(server.url);
    await page.waitForSelector("#start:enabled");
    await assertStartIsInView(page);
    await chooseMining(page);
    await page.waitForSelector("#start:enabled");
    await assertStartIsInView(page);
  });
});
