/** The CPU path in real Firefox. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { openFirefox } from "./firefox";
import { assertStoredRowsAreRight, serve } from "./harness";

test("in Firefox", { timeout: 300_000 }, async (t) => {
  await using server = await serve("--field-size=100001");
  await using firefox = await openFirefox({ webGpu: false });
  const { page } = firefox;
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
