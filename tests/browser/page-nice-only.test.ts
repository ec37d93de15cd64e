/** The nice-only mode in the page and the widget, in real Chromium. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertAccessible } from "./axe";
import { click, launch, openPage, PROGRAM, serve, untilAccepted, untilText } from "./harness";

const NICE = [{ number: "69", num_uniques: 10 }];
const summary = async (server) =>
  (await server.results()).map(({ mode, size, numbers }) => [mode, size, numbers]);

test("in the nice-only mode", { timeout: 400_000 }, async (t) => {
  await using browser = await launch({ webGpu: false });

  await t.test("the page finds 69, and keeps the modes' totals and leaderboards apart", async () => {
    await using server = await serve("--base=10", "--stay");
    await using page = await openPage(browser, server.url);
    await page.selectOption("#mode", "Nice-only");
    await page.reload();
    assert.ok(await page.isHidden("#histogram"));
    await click(page, "Start");
    await untilAccepted(page, 1);
    await untilText(page, "#announcement", /You found a nice number: 69/);
    await untilText(page, "#covered", /^53$/);
    await untilText(page, "#lifetime-searched", /^53$/);
    await click(page, "Stop");
    assert.deepEqual(await summary(server), [["niceonly", "53", NICE]]);
    await page.click("#leaderboard summary");
    await untilText(page, "#leaders", /anonymous/);
    await assertAccessible(page);

    await page.selectOption("#mode", "Detailed");
    assert.ok(await page.isVisible("#histogram"));
    await untilText(page, "#lifetime-searched", /^0$/);
    await untilText(page, "#leaderboard-note", /No one has finished/);
  });

  await t.test(
    "the page shows the time left, and warns of a field that would outlast its claim",
    async () => {
      await using server = await serve("--base=58", "--field-size=1e18");
      await using page = await openPage(browser, `${server.url}/?mode=Nice-Only`);
      await page.fill("#threads", "1");
      await page.fill("#intensity", "20");
      await click(page, "Start");
      await untilText(page, "#field-percent", /%, [\d,]+ (hours|days|years) left/);
      await untilText(page, "#notices", /At this pace/);
    },
  );

  await t.test(
    "one thread takes a mid-out field where the server has them, and it counts as nice-only",
    async () => {
      await using server = await serve("--base=58", "--no-spare-thread");
      await using page = await openPage(browser, `${server.url}/?mode=niceonly`);
      await page.fill("#threads", "1");
      await click(page, "Start");
      await untilAccepted(page, 1);
      await click(page, "Stop");

      // A first claim gets one slice, and the slices go out in order.
      const [first] = await server.results();
      const scan = "scan nice midout --base 58 --slice 0 --backend cpu --threads 1 --json";
      const { size, shape, survivors, checked } = JSON.parse(
        execFileSync(PROGRAM, scan.split(" "), { encoding: "utf8" }),
      );
      assert.ok(checked > 0);
      assert.deepEqual(first, {
        ...first,
        mode: "niceonly",
        base: 58,
        coordinate: "midout:4,8,4",
        size,
        shape,
        survivors,
        checked,
      });
      const leaders = await (await fetch(`${server.url}/leaderboard?mode=niceonly`)).json();
      assert.ok(BigInt(leaders[0].numbers) >= BigInt(size));
    },
  );

  await t.test("the tools follow the mode", async () => {
    await using server = await serve();
    await using page = await openPage(browser, `${server.url}/?mode=niceonly`);
    await page.click("#tools summary");
    await click(page, "Scan");
    await untilText(page, "#tool-output", /Nice in this range:\s*69 uses 10 of 10/);
    await page.fill("#scan-size", "22");
    await click(page, "Scan");
    await untilText(page, "#tool-output", /No number in this range is nice/);
    await click(page, "Self-test");
    await untilText(page, "#tool-output", /Passed CPU: 69 in base 10, nice-only/);
    // Both modes name the same kernel, so only what the worker is asked tells them apart.
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      Worker.prototype.postMessage = function (message, ...rest) {
        globalThis.firstMessage ??= JSON.stringify(message);
        postMessage.call(this, message, ...rest);
      };
    });
    await click(page, "Benchmark");
    await untilText(page, "#tool-output", /numbers a second/);
    assert.match(await page.evaluate("firstMessage"), /niceonly/);
  });

  await t.test("the widget says how long a long mid-out field takes", async () => {
    await using server = await serve("--base=58", "--midout-field-size=1e18", "--no-spare-thread");
    await using page = await openPage(browser, server.url);
    await page.evaluate(() => {
      document.body.innerHTML = `<lendwatt-widget mode="niceonly" threads="1"></lendwatt-widget>`;
    });
    await click(page, "Start");
    await untilText(page, "#status", /^Searching\. This field needs about [\d,]+ hours more\.$/);
    await page.locator("lendwatt-widget").evaluate((it) => it.setAttribute("lang", "de"));
    await untilText(page, "#status", /noch etwa [\d.]+ Stunden/);
  });

  await t.test("the widget finds 69", async () => {
    await using server = await serve("--base=10", "--stay");
    await using page = await openPage(browser, server.url);
    await page.evaluate(() => {
      document.body.innerHTML = `<lendwatt-widget mode="niceonly"></lendwatt-widget>`;
    });
    await click(page, "Start");
    await untilText(page, "#accepted", /^1$/);
    await untilText(page, "#work", /^53$/);
    assert.deepEqual(await summary(server), [["niceonly", "53", NICE]]);
  });
});
