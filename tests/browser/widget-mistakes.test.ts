/** `<lendwatt-widget>` as site owners get it wrong, and what their visitors then see. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { click, launch, listen, serve, untilText } from "./harness";
import { hostWidget } from "./widget-rig";

const ON_BATTERY = "navigator.getBattery = async () => Object.assign(new EventTarget(), { charging: false })";
const SNIPPETS = [
  "README.md",
  "docs/embedding.md",
  "docs/guides/site-owner.md",
  ...["html", "vite", "strict-csp"].map((name) => `examples/${name}/index.html`),
];

test("outside a browser, whatever needs one says so", async () => {
  const { scan, bench, probe, keptFinds, dailyTotals, createContributor } = await import(
    "../../lib/lendwatt.js"
  );
  for (const call of [
    () => scan({ workload: "nice", base: 10, start: 47, size: 53 }),
    () => bench({ workload: "nice-detailed" }),
    probe,
    keptFinds,
    () => dailyTotals("nice"),
    async () => (await createContributor({ workload: "nice", server: "127.0.0.1:1" })).start(),
  ]) {
    await assert.rejects(call, { code: "unsupported-browser", message: /needs a browser/ });
  }
});

test("the widget", { timeout: 300_000 }, async (t) => {
  await using server = await serve("--field-size=1e5");
  await using browser = await launch({ webGpu: false });
  await using site = await hostWidget(browser);
  const tag = (attributes) => `<lendwatt-widget ${attributes} threads="1"></lendwatt-widget>`;

  await t.test("has text in every snippet, which shows only if its script does not load", async () => {
    const tags = SNIPPETS.flatMap((file) =>
      readFileSync(file, "utf8").match(/^<lendwatt-widget\s[^>]*>[^<]*<\/lendwatt-widget>/gm),
    );
    await using strict = await hostWidget(browser, "default-src 'none'");
    await using blocked = await strict.open(tags.join(""));
    assert.equal(await blocked.getByText("has not loaded").filter({ visible: true }).count(), tags.length);
    await using loaded = await site.open(tags[0]);
    await loaded.waitForSelector("#start:enabled");
    assert.doesNotMatch(await loaded.locator("lendwatt-widget").innerText(), /has not loaded/);
  });

  await t.test("refuses at once what can never work, and offers nothing useless", async () => {
    for (const [attributes, cause] of [
      [`server="${server.url}/nice.js"`, RegExp(`address of a file.*${server.url}$`)],
      [`server=“${server.url}”`, /server attribute has curly quotes/],
      [`workload="quantus" server="'${server.url}'"`, /has quotes in it/],
      [`pause-on-battery="never"`, /must be "true" or "false"/],
      [`workload="primes"`, /workload must be/],
    ]) {
      await using page = await site.open(tag(attributes));
      await untilText(page, "#error", cause);
      assert.ok(await page.isHidden("#retry"));
      assert.equal(await page.isVisible("#accepted"), !attributes.includes("primes"));
    }
  });

  await t.test("says what is wrong after Start, with no status code or list of routes", async () => {
    await using other = await listen(({ url }, response) =>
      response.writeHead(Number(url.split("/")[1]), { "access-control-allow-origin": "*" }).end(),
    );
    for (const [attributes, place, cause] of [
      [`server="${server.url}/search"`, "#error", /No server for this work answers at .*\/search\. Check/],
      [`workload="quantus" pool="${server.url}"`, "#error", /relay, give it as the server/],
      [`server="${other.url}/403"`, "#error", /refused the request/],
      [`server="${other.url}/503"`, "#status", /busy or restarting\. Trying again/],
      [`server="${server.url}" backend="webgpu"`, "#error", /no adapter.* Choose the CPU/],
    ]) {
      await using page = await site.open(tag(attributes));
      await click(page, "Start");
      await untilText(page, place, cause);
      const words = (await page.textContent(place)).replace(/http:\S+/g, "");
      assert.doesNotMatch(words, /\d{3}|\/claim/);
    }
  });

  await t.test("on battery shows the text for a pause, and takes no for an answer", async () => {
    const texts = `server="${server.url}" text-waiting="Attesa" text-paused="In pausa"`;
    await using page = await site.open(tag(texts), ON_BATTERY);
    await click(page, "Start");
    await untilText(page, "#status", /^In pausa$/);
    await page.locator("lendwatt-widget").evaluate((it) => it.removeAttribute("text-paused"));
    await untilText(page, "#status", /^Paused on battery/);
    await page.locator("html").evaluate((it) => it.setAttribute("lang", "de"));
    await untilText(page, "[role=status]", /^Im Akkubetrieb/);
    await page.locator("html").evaluate((it) => it.removeAttribute("lang"));

    await page.locator("lendwatt-widget").evaluate((it) => it.setAttribute("pause-on-battery", " No"));
    await click(page, "Start");
    await page.waitForSelector("#status[data-state=searching]");
  });

  await t.test("has text that can be read on a clear or gradient background", async () => {
    await using page = await site.open(tag(""));
    await page.waitForSelector("#start:enabled");
    for (const [body, background, isLight] of [
      ...["background: #111; color: #eee", "background: oklch(0.2 0.02 250)"].flatMap((dark) => [
        [dark, "transparent", true],
        [dark, "none", true],
        [dark, "rgb(255 255 255 / 0.1)", true],
        [dark, "linear-gradient(#123, #321)", true],
        [dark, "linear-gradient(#fed, #def)", false],
        [dark, "rgb(255 255 255 / 0.9)", false],
      ]),
      ["", "transparent", false],
      ["", "linear-gradient(#123, #321)", true],
    ]) {
      await page.evaluate(
        (it) => document.body.setAttribute("style", it),
        `${body}; --lendwatt-background: ${background}`,
      );
      const brightness = await page.locator("#title").evaluate((title) => {
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        canvas.fillStyle = getComputedStyle(title).color;
        canvas.fillRect(0, 0, 1, 1);
        return canvas.getImageData(0, 0, 1, 1).data[1];
      });
      assert.ok(isLight ? brightness > 200 : brightness < 50, `${background} on ${body}: ${brightness}`);
    }
  });
});
