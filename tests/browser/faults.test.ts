/**
 * Real faults in real Chromium. None may lose a finished result, or send a wrong one. Workers that die are
 * in package-faults.test.ts.
 */

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { chromium } from "playwright-core";
import {
  acceptedOn,
  assertStoredRowsAreRight,
  click,
  launch,
  launchOptions,
  openPage,
  proxy,
  serve,
  untilAccepted,
  untilState,
  untilText,
} from "./harness";
import { untilNoWorkers } from "./package-rig";
import { eventually } from "./program";

const never = new Promise(() => {});
const claimIn = (body) => body.match(/"claim_id":\s*(\d+)/)[1];

async function start(browser, url, query = "backend=cpu") {
  const page = await openPage(browser, `${url}/?${query}`);
  await page.fill("#threads", "1");
  await click(page, "Start");
  return page;
}

async function acceptMore(page, fields) {
  await untilAccepted(page, (await acceptedOn(page)) + fields);
}

async function finish(page) {
  await click(page, "Finish the work in hand");
  await untilState(page, "stopped");
}

/** Finish abandons the claims that are on their way, and one that had been overtaken would leave a gap. */
async function finishWithNoClaimOpen(page) {
  await page.context().route("**/claim/**", () => {});
  await untilState(page, "waiting");
  await finish(page);
}

/** For `assertNothingLost`: it hands out no field for a second search. */
const serveOnce = (fieldSize) => serve(`--field-size=${fieldSize}`, "--confirm=none");

/** The stored fields are right, and follow one another from the base's start with no gap or repeat. */
async function assertNothingLost(server) {
  const results = await assertStoredRowsAreRight(server, 1);
  const starts = results.map(({ start }) => BigInt(start)).sort((a, b) => Number(a - b));
  const size = BigInt(results[0].size);
  assert.deepEqual(
    starts,
    starts.map((_, index) => 26507984537059635n + BigInt(index) * size),
  );
}

/** A way to the server on which submissions hang, until `reopen()` lets the later ones pass. */
async function swallowing(server) {
  const [swallowed, passed] = [new Set(), []];
  let isOpen = false;
  const way = await proxy(server.url, async (path, body) => {
    if (path !== "/submit") return;
    if (isOpen) return passed.push(claimIn(body));
    swallowed.add(claimIn(body));
    await never;
  });
  return Object.assign(way, { swallowed, passed, reopen: () => (isOpen = true) });
}

// Side by side, since most of their time is spent waiting for a checkpoint or a retry.
describe("faults", { concurrency: 2, timeout: 600_000 }, () => {
  test("after a reload, the field resumes", async () => {
    await using server = await serveOnce("2e8");
    await using browser = await launch({ webGpu: false });
    const page = await openPage(browser, `${server.url}/?backend=cpu`);
    await page.fill("#threads", "1");
    await page.fill("#intensity", "5");
    await click(page, "Start");
    // Not the small field that the device is first checked with.
    await untilText(page, "#field", /[1-9]\d*%.*200,000,000 numbers/s);
    const reached = Number.parseInt(await page.textContent("#field-percent"), 10);
    // The first may have been on its way before that was read.
    for (const _ of ["one checkpoint", "another"]) await page.evaluate(untilOutboxChanges);

    await page.reload();
    await page.fill("#intensity", "100");
    await click(page, "Start");
    await untilText(page, "#notices", /Resumed/);
    const [, resumedAt] = (await page.textContent("#notices")).match(/26,507,984,537,059,635 .*?at (\d+)%/);
    assert.ok(Number(resumedAt) >= reached, `${resumedAt}% is before ${reached}%`);
    await finish(page);
    await assertNothingLost(server);
  });

  test("after a reload, unsent results go out, once each though two tabs start", async () => {
    await using server = await serve("--field-size=1e6");
    await using way = await swallowing(server);
    await using browser = await launch({ webGpu: false });
    const context = await browser.newContext();
    const first = await start(context, way.url);
    await untilText(first, "#unsent", /\+([3-9]|\d\d)/);
    await eventually(() => way.swallowed.size > 0);
    await first.reload();
    assert.deepEqual([await first.textContent("#state"), await server.results()], ["Idle", []]);

    way.reopen();
    const pages = [first, await openPage(context, way.url)];
    await Promise.all(pages.map((page) => click(page, "Start")));
    for (const page of pages) await acceptMore(page, 2);
    await Promise.all(pages.map(finish));
    await Promise.all(pages.map(untilNoWorkers));

    assert.ok(way.swallowed.size > 0);
    for (const claim of way.swallowed) assert.ok(way.passed.includes(claim), `claim ${claim} was lost`);
    assert.deepEqual(way.passed, [...new Set(way.passed)]);
    await assertStoredRowsAreRight(server, 3);
    const totals = await pages[1].evaluate(() => lendwatt.lifetimeTotals("nice"));
    assert.equal(totals.accepted, way.passed.length);
  });

  test("hanging results leave connections for claims, and a second tab leaves them alone", async () => {
    await using server = await serve("--field-size=1e5");
    await using way = await swallowing(server);
    await using browser = await launch({ webGpu: false });
    const context = await browser.newContext();
    // Far more than could have been claimed before the sixth result was sent.
    await untilText(await start(context, way.url), "#unsent", /\+\d{3}/);
    await eventually(() => way.swallowed.size >= 4);
    assert.equal(way.swallowed.size, 4);
    way.reopen();
    await untilAccepted(await start(context, way.url), 3);
    assert.deepEqual(
      way.passed.filter((claim) => way.swallowed.has(claim)),
      [],
    );
  });

  test("offline, the wait is explained, and what was finished goes out afterwards", async () => {
    await using server = await serve("--field-size=2e7");
    await using browser = await launch({ webGpu: false });
    const page = await start(browser, server.url);
    await untilAccepted(page, 2);
    await page.context().setOffline(true);
    await untilText(page, "#message", /Next try in \d+ s/);
    await untilText(page, "#unsent", /on the way/);
    const stored = (await server.results()).length;
    const unsent = Number.parseInt(await page.textContent("#unsent"), 10);
    const accepted = await acceptedOn(page);

    await page.context().setOffline(false);
    await finish(page);
    assert.ok((await acceptedOn(page)) >= accepted + unsent);
    await assertStoredRowsAreRight(server, stored);
  });

  test("after the GPU process crashes, a fresh adapter redoes what was in flight", async () => {
    await using server = await serveOnce("100001");
    await using browser = await launch({ webGpu: true });
    const page = await start(browser, server.url, "allowSoftware");
    await untilAccepted(page, 2);
    await (await browser.newBrowserCDPSession()).send("Browser.crashGpuProcess");
    await untilText(page, "#notices", /is being opened again/);
    await acceptMore(page, 3);
    assert.match(await page.textContent("#kernel"), /u32-/);
    await finishWithNoClaimOpen(page);
    await assertNothingLost(server);
  });

  test("where the visitor forbids storage, the page says so and works on", async () => {
    await using server = await serveOnce("1e6");
    await using profile = profileThatBlocksSiteData();
    await using context = await chromium.launchPersistentContext(
      profile.folder,
      launchOptions({ webGpu: false }),
    );
    const page = await start(context, server.url);
    await assert.rejects(page.evaluate("localStorage"), /SecurityError/);
    await page.fill("#intensity", "90");
    await untilAccepted(page, 3);
    await untilText(page, "#notices", /Storage is not working/);
    assert.ok(await page.isVisible("#unsaved"));
    await finishWithNoClaimOpen(page);
    await assertNothingLost(server);
  });

  test("where storage is full, the page says so and works on", async () => {
    await using server = await serveOnce("1e6");
    await using browser = await launch({ webGpu: false });
    const context = await browser.newContext();
    const session = await context.newCDPSession(await context.newPage());
    await session.send("Storage.overrideQuotaForOrigin", { origin: server.url, quotaSize: 1 });
    const page = await start(context, server.url);
    await untilAccepted(page, 3);
    await untilText(page, "#notices", /Storage is not working/);
    await finishWithNoClaimOpen(page);
    await assertNothingLost(server);
  });
});

/** Runs in the page. */
async function untilOutboxChanges() {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await result(indexedDB.open("lendwatt"));
  const outbox = IDBKeyRange.bound("outbox-", "outbox.");
  const read = async () =>
    String(await result(database.transaction("records").objectStore("records").getAll(outbox)));
  const before = await read();
  while ((await read()) === before) await new Promise((resolve) => setTimeout(resolve, 100));
  database.close();
}

/** As the setting "Don't allow sites to save data on your device" leaves it. */
function profileThatBlocksSiteData() {
  const folder = mkdtempSync(join(tmpdir(), "lendwatt-"));
  mkdirSync(join(folder, "Default"));
  const preferences = { profile: { default_content_setting_values: { cookies: 2 } } };
  writeFileSync(join(folder, "Default", "Preferences"), JSON.stringify(preferences));
  return { folder, [Symbol.asyncDispose]: async () => rmSync(folder, { recursive: true, maxRetries: 5 }) };
}
