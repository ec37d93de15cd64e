/** A run shares the machine as it is told to, and says why it waits. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, openPage, serve } from "./harness";
import { hostPackage, start, untilStatus } from "./package-rig";

/** A headless browser has no battery to unplug, no tab to hide and no screen to keep on. */
function fakeSurroundings() {
  const battery = Object.assign(new EventTarget(), { charging: false });
  navigator.getBattery = async () => battery;
  globalThis.plug = (charging) =>
    Object.assign(battery, { charging }).dispatchEvent(new Event("chargingchange"));
  globalThis.hide = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  globalThis.wakeLocks = 0;
  navigator.wakeLock.request = async () => ++wakeLocks && { release: () => wakeLocks-- };
}

test("comfort", async (t) => {
  await using server = await serve("--field-size=1e10");
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });
  const page = await openPage(browser, site.url);
  const adjust = (comfort) => page.evaluate((comfort) => contributor.adjust(comfort), comfort);
  const untilSearching = () => untilStatus(page, ({ state, rate }) => state === "searching" && rate > 0);
  const waitsBecause = async (reason) => {
    const { state, message } = await page.evaluate(() => contributor.status);
    assert.equal(state, "waiting");
    assert.match(message, reason);
    // Batches in flight still land, and then the count stands still.
    await untilStatus(page, ({ searched }) => {
      globalThis.counts = [searched, ...(globalThis.counts ?? [])].slice(0, 4);
      return counts.length === 4 && new Set(counts).size === 1 && delete globalThis.counts;
    });
  };
  await page.evaluate(fakeSurroundings);
  await start(page, { server: server.url, threads: 1, keepAwake: true });

  await t.test("waits on battery, unless told not to", async () => {
    await waitsBecause(/battery/);
    assert.equal(await page.evaluate("contributor.status.searched"), 0);
    await page.evaluate("plug(true)");
    await untilSearching();
    await page.evaluate("plug(false)");
    await waitsBecause(/battery/);
    await adjust({ pauseOnBattery: false });
    await untilSearching();
  });

  await t.test("waits in a hidden tab only if told to", async () => {
    await page.evaluate("hide(true)");
    assert.equal(await page.evaluate("contributor.status.state"), "searching");
    await adjust({ pauseWhenHidden: true });
    await waitsBecause(/hidden/);
    await page.evaluate("hide(false)");
    await untilSearching();
  });

  await t.test("keeps the visitor's own pause, and holds the wake lock only while working", async () => {
    assert.equal(await page.evaluate("wakeLocks"), 1);
    await page.evaluate("contributor.pause(); hide(true); hide(false)");
    await untilStatus(page, ({ state }) => state === "paused");
    assert.equal(await page.evaluate("wakeLocks"), 0);
    await page.evaluate(
      "navigator.wakeLock.request = () => Promise.reject(new Error('no')); contributor.start()",
    );
    await untilStatus(page, ({ notices }) => notices.includes("The machine may still sleep: no."));
  });

  await t.test("changes its threads while it runs", async () => {
    await adjust({ threads: 3 });
    await untilStatus(page, ({ device }) => device?.device === "CPU (3 threads)");
    await adjust({ threads: 1 });
    await untilStatus(page, ({ device }) => device?.device === "CPU (1 thread)");
  });

  await t.test("passes a new intensity on, and refuses a bad one", async () => {
    const { rate: full } = await untilSearching();
    await adjust({ intensity: " 1 %" });
    await page.evaluate((full) => (globalThis.full = full), full);
    await untilStatus(page, ({ rate }) => rate < full / 5);
    for (const intensity of [0, 0.5, 101, "", "fast", null]) {
      await assert.rejects(adjust({ intensity }), /intensity must be a percentage/);
    }
  });
});
