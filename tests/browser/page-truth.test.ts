/** The page runs only on a click, and what it shows is so. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { deferred } from "../../www/shared/deferred";
import { assertAccessible } from "./axe";
import {
  click,
  launch,
  launchOptions,
  listen,
  openPage,
  proxy,
  serve,
  untilAccepted,
  untilState,
  untilText,
} from "./harness";
import { untilNoWorkers } from "./package-rig";
import { eventually } from "./program";

test("a page that is left stops, also in the back/forward cache", { timeout: 120_000 }, async () => {
  await using server = await serve();
  const options = {
    ...launchOptions({ webGpu: false }),
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
  };
  await using browser = await chromium.launch(options);
  const page = await openPage(browser, server.url);
  await click(page, "Start");
  await untilState(page, "searching");
  await page.evaluate(
    `addEventListener("pageshow", ({ persisted }) => { globalThis.wasCached = persisted; })`,
  );
  await page.evaluate(`location.href = "/ping"`);
  await page.waitForURL("**/ping");
  await page.goBack({ waitUntil: "commit" });
  const session = await page.context().newCDPSession(page);
  const expression = `new Promise((done) => setTimeout(() => done([globalThis.wasCached, state.dataset.state].join()), 2000))`;
  const { result } = await session.send("Runtime.evaluate", { expression, awaitPromise: true });
  assert.equal(result.value, "true,stopped");
});

test("the page", { timeout: 600_000 }, async (t) => {
  await using browser = await launch({ webGpu: false });
  const scan = async (page, fields) => {
    await page.click("#tools summary");
    for (const [name, value] of Object.entries(fields)) await page.fill(`#scan-${name}`, value);
    await click(page, "Scan");
  };

  await t.test("shows a scan's progress, pauses it when hidden, and stops it", async () => {
    await using server = await serve();
    await using page = await openPage(browser, server.url);
    await page.click("#options summary");
    await page.check("#pause-when-hidden");
    await scan(page, { base: "50", start: "6.2e16", size: "1e13" });
    await untilText(page, "#tool-status", /Scanning: \d+%, .* left/);
    assert.equal(await page.textContent("#state"), "Scanning");
    await assertAccessible(page);
    await page.evaluate(
      `Object.defineProperty(document, "hidden", { value: true }).dispatchEvent(new Event("visibilitychange"))`,
    );
    await untilText(page, "#tool-status", /Paused while this tab is hidden/);
    await page.click("#tool-stop");
    await untilState(page, "idle");
    await untilNoWorkers(page);
  });

  await t.test("lists and saves all of a scan with half a million hits", async () => {
    await using server = await serve();
    await using page = await openPage(browser, `${server.url}/?workload=quantus`);
    await scan(page, { nonce: " 0X0A ", count: "1e6", difficulty: "2" });
    await untilText(page, ".scanned", /1,000,000 nonces from 0xa, at difficulty 2,/);
    await page.getByRole("button", { name: /Show more/ }).click();
    assert.equal(await page.locator(".hits li").count(), 1020);
    const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Save the result")]);
    const { range, hits } = JSON.parse(readFileSync(await download.path(), "utf8"));
    assert.equal(range.count, "1000000");
    assert.equal(hits.length.toLocaleString("en"), await page.textContent("#tool-output .figure"));
  });

  await t.test("calls 69 nice, and names a refused value by its label", async () => {
    await using server = await serve();
    await using page = await openPage(browser, server.url);
    await scan(page, {});
    await untilText(
      page,
      "#tool-output",
      /with 1 nice number and 0 near misses.*69 uses 10 of 10 digits: it is nice/,
    );
    assert.equal(await page.textContent("#tool-output .near-label"), "nice: 10");
    await page.fill("#scan-start", "1.000");
    await click(page, "Scan");
    await untilText(page, "#tool-error", /^First number: "1.000".*Type digits alone/);
  });

  await t.test("shows no status code or list of routes, also once its server has worked", async () => {
    await using server = await serve("--field-size=1e5");
    const routes = await (await fetch(`${server.url}/nowhere`)).text();
    assert.match(routes, /\/claim\/detailed/);
    await using context = await browser.newContext();
    const page = await openPage(context, `${server.url}/?backend=cpu`);
    await click(page, "Start");
    await untilAccepted(page, 1);
    for (const [status, body, cause] of [
      [404, routes, /did not recognise the request\. Check that the address/],
      [502, "", /busy or restarting/],
      [403, "", /refused the request/],
      [400, `{"error":"bad_request","message":"Not today."}`, /answered: Not today\./],
    ]) {
      await context.route(/\/claim\/|\/submit/, (route) => route.fulfill({ status, body }));
      await untilText(page, "#message", cause);
      const words = (await page.locator("#message, #notices, #error").allTextContents()).join(" ");
      assert.doesNotMatch(words, RegExp(`(?<![\\d,])${status}(?![\\d,])|/claim`));
    }
  });

  await t.test("ends after Finish, Pause and Resume, and shows its version", async () => {
    await using server = await serve("--field-size=1e6");
    const { promise: released, resolve: release } = deferred();
    await using gate = await proxy(server.url, async (path) => path === "/submit" && released);
    await using page = await openPage(browser, gate.url);
    await click(page, "Start");
    await untilText(page, "#unsent", /on the way/);
    await click(page, "Finish the work in hand");
    await click(page, "Pause");
    await click(page, "Resume");
    await untilState(page, "finishing");
    release();
    await untilState(page, "stopped");
    const { version } = JSON.parse(readFileSync("package.json", "utf8"));
    assert.equal(await page.textContent("#version"), `Lendwatt ${version}`);
  });

  await t.test("does not mine on Enter in the server's field", async () => {
    await using server = await serve();
    await using page = await openPage(browser, `${server.url}/?workload=quantus`);
    await page.fill("#server-url", server.url);
    await page.press("#server-url", "Enter");
    await page.waitForSelector("#start:enabled");
    await page.press("#server-url", "Enter");
    await page.waitForTimeout(500);
    assert.deepEqual([await page.textContent("#state"), page.workers()], ["Idle", []]);
  });

  await t.test("keeps totals that equal the work kept, and finishes a field under its name", async () => {
    await using server = await serve("--field-size=1e11");
    await using page = await openPage(browser, server.url);
    await click(page, "Start");
    await untilText(page, "#lifetime-searched", /million|billion/);
    await page.waitForTimeout(4600);
    await eventually(async () => (await page.evaluate(`lendwatt.lifetimeTotals("nice")`)).searched >= 1e6);
    await page.reload();
    await untilText(page, "#lifetime-searched", /million|billion/);
    const kept = await page.evaluate(`new Promise((done) => {
      indexedDB.open("lendwatt").onsuccess = ({ target }) => {
        const read = target.result.transaction("records").objectStore("records").getAll(IDBKeyRange.bound("outbox", "outboy"));
        read.onsuccess = () => done(JSON.parse(read.result[0].split("\\n")[1]).checkpoint.left);
      };
    })`);
    const left = kept.reduce((sum, [start, end]) => sum + end - start, 0);
    assert.equal(await page.getAttribute("#lifetime-searched", "data-count"), String(1e11 - left));
    await page.fill("#username", "grace");
    await click(page, "Start");
    await untilText(page, "#notices", /A field begun as “anonymous” is being finished under that name/);
  });

  await t.test("fills an open leaderboard, calls a finished base no error, and keeps 69", async () => {
    await using server = await serve("--base=10", "--stay");
    await using page = await openPage(browser, server.url);
    await page.click("#leaderboard summary");
    await untilText(page, "#leaderboard-note", /No one has finished/);
    await click(page, "Start");
    await untilText(page, "#leaders .own", /anonymous/);
    await untilText(page, "#message", /search is finished/);
    assert.equal(await page.textContent("#error"), "");
    await page.reload();
    await untilText(page, "#best-title", /Your best find/);
    await page.getByText("Your finds").click();
    await untilText(page, "#finds", /69 uses all 10 digits/);
  });

  await t.test("shows unsent results while idle, under their own mode and server alone", async () => {
    await using server = await serve("--field-size=1e8");
    let isDown = true;
    await using gate = await proxy(server.url, async (path) => assert.ok(!isDown || path !== "/submit"));
    await using page = await openPage(browser, gate.url);
    await click(page, "Start");
    await untilText(page, "#unsent", /on the way/);
    // A result is stored before it is first tried.
    await page.waitForSelector("#try-now");
    await page.reload();
    await untilText(page, "#unsent", /\d kept for the next Start/);
    await page.selectOption("#mode", "Nice-only");
    await page.waitForSelector("#unsent:empty", { state: "attached" });
    await page.selectOption("#mode", "Detailed");
    await click(page, "Start");
    await page.waitForSelector("#try-now");
    isDown = false;
    await untilAccepted(page, 1);
    await click(page, "Stop");
    await page.fill("#server-url", server.url);
    assert.deepEqual([await page.textContent("#accepted"), await page.textContent("#state")], ["0", "Idle"]);
  });

  await t.test(
    "lets a visitor correct a link's server for good, and names the cure for a wrong one",
    async () => {
      await using server = await serve();
      await using other = await listen((_, response) =>
        response.writeHead(404, { "access-control-allow-origin": "*" }).end("<p>No"),
      );
      await using page = await openPage(browser, `${server.url}/?server=${other.url}`);
      await click(page, "Start");
      await untilText(
        page,
        "#error",
        /No server for this work answers at .* Check that the address is a Lendwatt/,
      );
      await page.check("#to-local");
      await page.reload();
      assert.ok(await page.isChecked("#to-local"));
    },
  );

  await t.test("has the rate, the progress and full-size buttons in view on a phone", async () => {
    await using server = await serve("--field-size=1e11");
    await using phone = await browser.newContext({ viewport: { width: 360, height: 640 } });
    const page = await openPage(phone, server.url);
    await click(page, "Start");
    await untilText(page, "#glance", /million numbers a second\s+\d+%/);
    for (const id of ["#glance", "#pause", "#finish"]) {
      const { y, height } = await page.locator(id).boundingBox();
      assert.ok(y >= 0 && y + height <= 640 && (id === "#glance" || height >= 44), `${id} at ${y}`);
    }
  });
});
