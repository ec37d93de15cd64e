/** The CPU path in real Firefox. Playwright needs a patched one, so Puppeteer drives it. */

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { assertStoredRowsAreRight, listen, serve } from "./harness";

/** Firefox calls home in many ways. Loopback bypasses a proxy, so one that refuses everything fences in the rest. */
function fencedIn(proxyUrl) {
  const { hostname, port } = new URL(proxyUrl);
  return {
    "network.proxy.type": 1,
    "network.proxy.http": hostname,
    "network.proxy.http_port": Number(port),
    "network.proxy.ssl": hostname,
    "network.proxy.ssl_port": Number(port),
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
  };
}

test("in Firefox", { timeout: 300_000 }, async (t) => {
  assert.ok(process.env.FIREFOX, "FIREFOX must be the path of Firefox");
  await using server = await serve("--field-size=100001");
  await using fence = await listen((_, response) => response.writeHead(403).end());
  await using browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox: fencedIn(fence.url),
    defaultViewport: { width: 1280, height: 900 },
    timeout: 120_000,
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const text = (id) => page.evaluate((id) => document.getElementById(id).textContent, id);
  const until = async (id, pattern) => {
    const matches = (id, source) =>
      document.getElementById("error").textContent ||
      RegExp(source).test(document.getElementById(id).textContent);
    await page.waitForFunction(matches, { polling: 100 }, id, pattern.source);
    assert.equal(await text("error"), "");
  };

  await t.test("the page falls back to the CPU, searches, and keeps its totals", async () => {
    await page.goto(server.url);
    await page.locator("#start").click();
    await until("accepted", /[3-9]|\d\d/);
    assert.equal(await text("kernel"), "simd-wasm128");
    await page.locator("#finish").click();
    await until("state", /Stopped/);
    const results = await assertStoredRowsAreRight(server, 3);

    await page.reload();
    await until("lifetime-accepted", RegExp(`^${results.length}$`));
    assert.equal(await text("state"), "Idle");
  });

  await t.test("the page mines practice jobs", async () => {
    await page.goto(`${server.url}/?workload=quantus&backend=cpu`);
    await page.locator("#start").click();
    await until("shares-accepted", /[1-9]/);
    await page.locator("#stop").click();
    assert.equal(await text("shares-rejected"), "0");
  });

  await t.test("the widget searches", async () => {
    await page.goto(server.url);
    await page.evaluate(() => document.body.replaceChildren(document.createElement("lendwatt-widget")));
    await page.locator("lendwatt-widget >>> #start").click();
    const accepted = await page.waitForSelector("lendwatt-widget >>> #accepted");
    await page.waitForFunction((it) => /[1-9]/.test(it.textContent), { polling: 100 }, accepted);
  });
});
