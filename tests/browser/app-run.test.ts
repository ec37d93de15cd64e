/** The app's page through the life of a run: it shows what `lendwatt status` does, and does as it is told. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { deferred } from "../../www/shared/deferred";
import { openApp, startApp } from "./app-rig";
import { click, digitsIn, launch, proxy, serve, untilAccepted, untilState, untilText } from "./harness";
import { childrenOf, eventually, User } from "./program";

const workersOf = (app) => childrenOf(app).join();

test("the page knows of neither host", () => {
  for (const file of readdirSync("www/page", { recursive: true }).filter((it) => it.endsWith(".ts"))) {
    assert.doesNotMatch(readFileSync(`www/page/${file}`, "utf8"), /from "[./]*\/(app|browser)\b/, file);
  }
});

test("the app's page", { timeout: 400_000 }, async (t) => {
  await using browser = await launch({ webGpu: false });

  await t.test(
    "agrees with status through a long pause, and keeps the best find on another port",
    async () => {
      await using user = new User();
      await using server = await serve("--field-size=1e6");
      const app = await startApp(user, { nice: `api-base = "${server.url}"\nintensity = 20` });
      await using page = await openApp(browser, app);
      await click(page, "Start");
      await untilAccepted(page, 3);
      await click(page, "Pause");
      if (process.platform === "linux") await eventually(() => workersOf(app) === "");
      const paused = await user.untilStatus(({ state }) => state === "paused");
      await click(page, "Resume");
      await untilAccepted(page, paused.accepted + 1);
      await click(page, "Stop");
      await user.untilStatus(({ state, unsent }) => state === "stopped" && !unsent);
      if (process.platform === "linux") await eventually(() => workersOf(app) === "");

      await page.reload();
      await untilState(page, "stopped");
      const { accepted, best, histogram, version } = await user.ask("status");
      assert.equal(await digitsIn(page, "#accepted"), String(accepted));
      assert.equal(accepted, (await server.results()).length);
      assert.ok(BigInt(best.number) > 2n ** 53n);
      assert.equal(await digitsIn(page, "#best-number"), best.number);
      const peak = Math.max(...histogram.bins);
      await page.locator("#histogram i").nth(histogram.bins.indexOf(peak)).hover();
      const tip = await page.getAttribute("#histogram .histogram-plot", "title");
      assert.equal(tip.split(": ")[1], peak.toLocaleString("en"));
      assert.equal(await page.textContent("#version"), `Lendwatt ${version}`);

      await user.ask("stop");
      await app.ended();
      await using later = await openApp(browser, await user.app("--no-tray"));
      await untilText(later, "#best-title", /Your best find/);
      assert.equal(await digitsIn(later, "#best-number"), best.number);
    },
  );

  await t.test("opens on a run without aiming the keys at Stop, and outlives a dropped request", async () => {
    await using user = new User();
    const app = await startApp(user, { nice: 'api-base = "local"\nintensity = 5' });
    await using page = await openApp(browser, app);
    const focused = () => page.evaluate(() => document.activeElement.id);
    await click(page, "Start");
    await page.waitForSelector("#stop:focus");
    await click(page, "Pause");
    await untilState(page, "paused");
    await page.reload();
    await untilState(page, "paused");
    assert.equal(await focused(), "");

    const { promise: dropped, resolve } = deferred();
    await page.route("**/app/state*", (route) => route.abort().then(resolve), { times: 1 });
    await dropped;
    await user.ask("pause", "--for=tomorrow");
    await untilText(page, "#message", /^Paused until|not running/);
    assert.match(await page.textContent("#message"), /^Paused until/);

    await page.click("#quit");
    await untilText(page, "#message", /has quit/);
    assert.doesNotMatch(await page.innerText("main"), /leaves Lendwatt running/);
  });

  await t.test("shows every digit of a count that a double would round", async () => {
    await using user = new User();
    await using page = await openApp(browser, await startApp(user, { nice: "" }));
    await page.route("**/app/state*", async (route) => {
      const state = await (await route.fetch()).json();
      const histogram = { base: 10, bins: [0, 0, 0, 0, "HUGE", 0, 0, 0, 0, 0] };
      Object.assign(state.status, { workload: "nice", state: "paused", histogram });
      await route.fulfill({ body: JSON.stringify(state).replace(`"HUGE"`, "9007199254740993") });
    });
    await untilState(page, "paused");
    await page.locator("#histogram i").nth(4).hover();
    assert.match(await page.getAttribute("#histogram .histogram-plot", "title"), /9,007,199,254,740,993$/);
    await page.unrouteAll({ behavior: "wait" });
  });

  await t.test("obeys a slider while finishing, in the same process, and ends after a pause", async () => {
    await using user = new User();
    await using server = await serve("--field-size=1e7");
    const { promise: released, resolve: release } = deferred();
    await using gate = await proxy(server.url, async (path) => path === "/submit" && released);
    const app = await startApp(user, { nice: `api-base = "${gate.url}"\nintensity = 5` });
    await using page = await openApp(browser, app);
    // The process that lists them is a child of the app's too.
    await page.waitForSelector("#gpus .caption", { state: "attached" });
    await click(page, "Start");
    await untilState(page, "searching");
    await click(page, "Finish the work in hand");
    await untilState(page, "finishing");

    const workers = () => process.platform === "linux" && workersOf(app);
    const before = workers();
    // As in the middle of a drag, which has no change event yet.
    await page.locator("#threads").evaluate((slider) => {
      slider.max = slider.value = "2";
      slider.dispatchEvent(new Event("input"));
    });
    await untilText(page, "#device", /2 threads/);
    await page.fill("#intensity", "100");
    assert.deepEqual([await page.textContent("#state"), workers()], ["Finishing", before]);

    await click(page, "Pause");
    await untilState(page, "paused");
    await click(page, "Resume");
    await untilState(page, "finishing");
    release();
    await untilState(page, "stopped");
    assert.ok((await server.results()).length > 0);
  });
});
