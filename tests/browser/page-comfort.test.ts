/** The page's controls, what it remembers, its tools and its accessibility, in real Chromium. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { assertAccessible } from "./axe";
import { click, launch, listen, openPage, serve, untilAccepted, untilState, untilText } from "./harness";
import { untilNoWorkers } from "./package-rig";

const FOUR_CORES = `Object.defineProperty(Navigator.prototype, "hardwareConcurrency", { value: 4 })`;

/** Stands in for the battery, the tab's visibility and the wake lock, none of which a headless browser varies. */
const SURROUNDINGS = `
  globalThis.battery = Object.assign(new EventTarget(), { charging: true });
  navigator.getBattery = async () => battery;
  Object.defineProperty(document, "hidden", { value: false, writable: true });
  globalThis.wakeLocks = 0;
  navigator.wakeLock.request = async () => (wakeLocks++, { release: async () => wakeLocks-- });`;

const open = (page, panel) => page.locator("summary", { hasText: panel }).click();

test("the page", { timeout: 600_000 }, async (t) => {
  await using server = await serve("--field-size=1e6");
  await using browser = await launch({ webGpu: true });
  const newContext = async (script = "") => {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
    await context.addInitScript(`${FOUR_CORES}; ${script}`);
    return context;
  };

  await t.test("follows its controls, the battery and the tab in the middle of a run", async () => {
    await using context = await newContext(SURROUNDINGS);
    const page = await openPage(context, `${server.url}/?backend=cpu`);
    assert.equal(await page.textContent("#threads-value"), "3 of 4");
    await page.fill("#threads", "1");
    await page.press("#start", "Enter");
    await untilText(page, "#device", /1 thread\b/);
    await page.press("#threads", "ArrowRight");
    await untilText(page, "#device", /2 threads/);

    await page.check("#keep-awake");
    await page.waitForFunction(() => wakeLocks === 1);
    await click(page, "Pause");
    await untilState(page, "paused");
    await page.waitForFunction(() => wakeLocks === 0);
    await click(page, "Resume");
    await untilState(page, "searching");

    await page.evaluate(`battery.charging = false; battery.dispatchEvent(new Event("chargingchange"))`);
    await untilText(page, "#message", /battery/);
    await click(page, "Run on battery");
    assert.ok(!(await page.isChecked("#pause-on-battery")));
    await untilState(page, "searching");

    await page.evaluate(`document.hidden = true; document.dispatchEvent(new Event("visibilitychange"))`);
    assert.doesNotMatch(await page.textContent("#message"), /hidden/);
    await page.check("#pause-when-hidden");
    await untilText(page, "#message", /hidden/);
    await page.evaluate(`document.hidden = false; document.dispatchEvent(new Event("visibilitychange"))`);
    await untilState(page, "searching");

    await click(page, "Finish the work in hand");
    await untilState(page, "stopped");
    assert.equal(await page.evaluate(() => document.activeElement.id), "start");
  });

  await t.test("keeps settings and totals, but not a link's settings, and needs another click", async () => {
    await using context = await newContext();
    const page = await openPage(context, `${server.url}/?backend=cpu`);
    await page.fill("#username", "Ünï");
    await page.fill("#server-url", `${server.url}/.`);
    await page.fill("#intensity", "80");
    await page.fill("#threads", "1");
    await page.check("#pause-when-hidden");
    await click(page, "Start");
    await untilAccepted(page, 2);
    await click(page, "Finish the work in hand");
    await untilState(page, "stopped");
    // The last results are counted in storage a moment after that.
    await untilNoWorkers(page);
    const fields = (await server.results()).filter(({ username }) => username === "Ünï").length;

    await page.goto(server.url);
    const ids = ["username", "server-url", "intensity", "threads", "backend"];
    const values = await Promise.all(ids.map((id) => page.inputValue(`#${id}`)));
    assert.deepEqual(values, ["Ünï", `${server.url}/.`, "80", "1", "auto"]);
    assert.ok((await page.isChecked("#to-other")) && (await page.isChecked("#pause-when-hidden")));
    await untilText(page, "#lifetime-accepted", new RegExp(`^${fields}$`));
    assert.equal(await page.getAttribute("#lifetime-searched", "data-count"), String(fields * 1e6));
    assert.deepEqual([await page.textContent("#state"), page.workers()], ["Idle", []]);

    await page.check("#workload-quantus");
    await page.reload();
    assert.ok(await page.isVisible("#terms"));
  });

  await t.test("loads with its defaults from spoilt settings", async () => {
    await using context = await newContext();
    const page = await openPage(context, server.url);
    for (const spoilt of ["{", "null", `{"backend":"cuda","intensity":[],"server":7,"workload":"primes"}`]) {
      await page.evaluate((text) => localStorage.setItem("lendwatt-settings-1", text), spoilt);
      await page.reload();
      assert.deepEqual(
        [await page.inputValue("#backend"), await page.inputValue("#intensity")],
        ["auto", "100"],
      );
      assert.ok(await page.isEnabled("#start"));
    }
  });

  await t.test("announces a nice number, exports it, and lists its finder as text", async () => {
    await using baseTen = await serve("--base=10", "--stay");
    await using context = await newContext();
    const page = await openPage(context, `${baseTen.url}/?backend=cpu`);
    await page.setViewportSize({ width: 320, height: 640 });
    await assertAccessible(page);
    const name = `<img src=x>${"W".repeat(50)}`;
    await page.fill("#username", name);
    await click(page, "Start");
    await untilAccepted(page, 1);
    await untilText(page, "#announcement[role=alert]", /You found a nice number: 69/);
    assert.match(await page.title(), /Nice number found: 69/);

    const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Export finds")]);
    const finds = JSON.parse(await readFile(await download.path(), "utf8"));
    assert.deepEqual(finds, [{ base: 10, number: "69", num_uniques: 10, date: finds[0].date }]);
    assert.match(finds[0].date, /^2\d{3}-\d\d-\d\d$/);

    await open(page, "Leaderboard");
    await page.waitForSelector("#leaders");
    assert.deepEqual(await page.locator("#leaders tbody tr > *").allTextContents(), ["1", name, "1", "53"]);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
    await assertAccessible(page);
  });

  await t.test("asks for a leaderboard only when it is open, and is calm about none", async () => {
    const replies = {
      "/missing/leaderboard": [404, "text/plain", "", /has no leaderboard/],
      "/html/leaderboard": [200, "text/html", "<p>", /has no leaderboard/],
      "/odd/leaderboard": [200, "application/json", "[null]", /has no leaderboard/],
      "/empty/leaderboard": [200, "application/json", "[]", /No one has finished/],
      "/down/leaderboard": [503, "text/plain", "", /is busy or restarting/],
    };
    const asked = [];
    await using other = await listen(({ url }, response) => {
      const [path] = url.split("?");
      if (!path.endsWith("/progress")) asked.push(path);
      const [status, type, body] = replies[path] ?? [404, "text/plain", ""];
      response.writeHead(status, { "content-type": type, "access-control-allow-origin": "*" }).end(body);
    });
    await using page = await openPage(browser, `${server.url}/?server=${other.url}/unasked`);
    await page.check("#to-local");
    await open(page, "Leaderboard");
    for (const [path, [, , , note]] of Object.entries(replies)) {
      await page.fill("#server-url", other.url + path.replace("leaderboard", ""));
      await page.locator("#server-url").blur();
      await untilText(page, "#leaderboard-note", note);
    }
    assert.deepEqual(asked, Object.keys(replies));
    assert.equal(await page.textContent("#error"), "");
  });

  await t.test("tests itself, and writes a device report to copy", async () => {
    await using context = await newContext();
    const page = await openPage(context, `${server.url}/?allowSoftware`);
    await open(page, "Tools");
    await click(page, "Device report");
    await click(page, "Copy the report");
    await untilText(page, "#tool-output", /Copied/);
    const report = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(report.match(/Passed\. [CG]PU/g).length, 4, report);
    assert.match(report, /^Lendwatt \d.*maxComputeWorkgroupStorageSize: \d{5}/s);
    assert.match(report, /kernel u32-.*numbers a second/);
    assert.match(report, /alu.*G steps\/s.*right/);
    assert.doesNotMatch(report, /Failed|WRONG|undefined/);

    await page.check("#workload-quantus");
    await page.selectOption("#backend", "cpu");
    await click(page, "Self-test");
    await page.waitForSelector(".checks");
    assert.deepEqual(await page.locator(".checks .tag").allTextContents(), ["Skipped", "Passed"]);
    await assertAccessible(page);
  });

  await t.test("fails the self-test of a GPU that returns zeros", async () => {
    const zeros = `const { getMappedRange } = GPUBuffer.prototype;
      GPUBuffer.prototype.getMappedRange = function (...range) {
        return new ArrayBuffer(getMappedRange.apply(this, range).byteLength);
      };`;
    await using page = await openPage(browser, `${server.url}/?allowSoftware`, zeros);
    await open(page, "Tools");
    await click(page, "Self-test");
    await page.waitForSelector(".checks");
    const outcomes = await page.locator(".checks .tag").allTextContents();
    assert.deepEqual(outcomes, ["Failed", "Failed", "Passed", "Passed"]);
  });
});
