/** `<lendwatt-widget>` on awkward sites, and when a run goes wrong. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible } from "./axe";
import { click, launch, listen, proxy, serve, untilText } from "./harness";

test("the widget", { timeout: 400_000 }, async (t) => {
  await using server = await serve("--field-size=1e6");
  await using browser = await launch({ webGpu: false });
  let markup = "";
  await using site = await listen(({ url }, response) => {
    response.writeHead(url === "/" ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(markup);
  });
  const tag = (attributes = "") => `<lendwatt-widget ${attributes} server="${server.url}"></lendwatt-widget>`;
  const open = async (body, build = "lendwatt.js") => {
    markup = `<!doctype html>${body}<script type="module" src="${server.url}/${build}"></script>`;
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    await page.goto(site.url);
    return page;
  };

  await t.test("can be started again after a run has failed", async () => {
    await using page = await open(tag(`workload="quantus" backend="webgpu"`));
    for (let round = 0; round < 2; round++) {
      await click(page, "Start");
      await untilText(page, "#error", /WebGPU/);
      await page.waitForSelector("#status[data-state=stopped]");
      await page.waitForSelector("#start:enabled");
      assert.deepEqual([await page.textContent("#rate"), await page.isDisabled("#stop")], ["0", true]);
    }
  });

  await t.test("asks a relay again that was down", async () => {
    let isDown = true;
    await using gate = await proxy(server.url, async () => assert.ok(!isDown));
    await using page = await open(tag(`workload="quantus" server="${gate.url}"`));
    await untilText(page, "#error", /could not be reached/);
    isDown = false;
    await page.waitForSelector("#start:enabled");
    assert.equal(await page.textContent("#error"), "");
  });

  await t.test("names the cure for an owner's mistake", async () => {
    for (const [body, build, cure] of [
      [
        `<lendwatt-widget workload="quantus"></lendwatt-widget>`,
        "lendwatt.js",
        /must set the server attribute/,
      ],
      [tag(`workload="quantus"`), "nice.js", /load lendwatt.js in place of nice.js/],
      [
        `<lendwatt-widget workload="quantus" pool="stratum+tcp://127.0.0.1:1"></lendwatt-widget>`,
        "lendwatt.js",
        /Run a relay/,
      ],
    ]) {
      await using page = await open(body, build);
      await untilText(page, "#error", cure);
    }
  });

  await t.test("reports a bad live intensity and runs on, under zone.js", async () => {
    await using page = await open(
      `<script>${readFileSync("node_modules/zone.js/bundles/zone.umd.min.js")}</script>${tag(`intensity="40"`)}`,
    );
    await click(page, "Start");
    await untilText(page, "#accepted", /[1-9]/);
    await page.locator("lendwatt-widget").evaluate((it) => it.setAttribute("intensity", "lots"));
    await untilText(page, "#error", /from 1 to 100/);
    assert.deepEqual([await page.textContent("#percent"), await page.isEnabled("#stop")], ["40%", true]);
  });

  await t.test("announces a nice number", async () => {
    await using small = await serve("--base=10", "--stay");
    await using page = await open(tag(`server="${small.url}"`), "nice.js");
    await click(page, "Start");
    await untilText(page, "#news", /You found a nice number: 69/);
  });

  await t.test("breaks no button and overflows no box from 160 px up", async () => {
    const labels = `text-start="Berechnung starten" text-stop="Anhalten" text-intensity="Rechenintensität"`;
    for (const around of [
      "width: 160px",
      "width: 250px; white-space: nowrap",
      "display: flex; width: 400px",
    ]) {
      const text = around.includes("flex") ? "Words beside it. ".repeat(200) : "";
      await using page = await open(
        `<html style="font-size: 62.5%"><div style="${around}">${tag(labels)}<p>${text}</p></div>`,
      );
      await page.waitForSelector("#start:enabled");
      const { width, height } = await page.locator("section").boundingBox();
      const stop = await page.locator("#stop").boundingBox();
      const overflow = await page.locator("section").evaluate((it) => it.scrollWidth - it.clientWidth);
      assert.ok(width >= 160 && height < 800 && stop.height < 45 && overflow === 0, around);
    }
  });

  await t.test("is readable with any one colour set, in the page's scheme", async () => {
    const names = ["background", "text", "accent", "on-accent"];
    const themes = [
      "",
      ...names.flatMap((name) => ["#111", "#eee", "#c33"].map((it) => `--lendwatt-${name}: ${it}`)),
    ];
    for (const [scheme, paper] of [
      ["light", "rgb(255, 253, 248)"],
      ["dark", "rgb(21, 31, 29)"],
    ]) {
      await using page = await open(`<html style="color-scheme: ${scheme}">${tag()}`);
      await page.waitForSelector("#start:enabled");
      assert.equal(
        await page.locator("section").evaluate((it) => getComputedStyle(it).backgroundColor),
        paper,
      );
      for (const theme of themes) {
        await page.locator("lendwatt-widget").evaluate((it, theme) => it.setAttribute("style", theme), theme);
        await assertAccessible(page, "lendwatt-widget");
      }
    }
  });

  await t.test("keeps its styles in another document", async () => {
    await using page = await open(`${tag(`workload="quantus"`)}<iframe></iframe>`);
    await page.waitForSelector("#start:enabled");
    await page.evaluate(`frames[0].document.body.append(document.querySelector("lendwatt-widget"))`);
    const notice = page.frameLocator("iframe").locator("#notice");
    assert.equal(await notice.evaluate((it) => getComputedStyle(it).backgroundColor), "rgb(253, 240, 210)");
  });

  await t.test("is served in every build", async () => {
    for (const file of [
      "nice.global.js",
      "lendwatt.global.js",
      "external.js",
      "worker.js",
      "lendwatt.wasm",
    ]) {
      const served = Buffer.from(await (await fetch(`${server.url}/${file}`)).arrayBuffer());
      assert.ok(served.equals(readFileSync(`lib/${file}`)), file);
    }
  });
});
