/** `<lendwatt-widget>` on pages that turn dark, run from right to left, or rename its controls. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { WORDS } from "../../www/widget/words";
import { assertAccessible } from "./axe";
import { launch, serve, untilText } from "./harness";
import { eventually } from "./program";
import { hostWidget } from "./widget-rig";

const DARK = "background: #111";
const PAPER = { light: "rgb(255, 253, 248)", dark: "rgb(21, 31, 29)" };
const PICTURE = `url('data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>')`;

/** For each: what the page holds from the start, and the script that turns it dark. */
const WAYS_TO_TURN_DARK = {
  "a class": [`<style>.night body { ${DARK} }</style>`, `document.documentElement.className = "night"`],
  "a wrapper's attribute": [`<style>[data-night] { ${DARK} }</style>`, `wrapper.dataset.night = ""`],
  "a style": ["", `document.body.style = "${DARK}"`],
  "a swapped stylesheet": [
    `<link id="theme" rel="stylesheet" href="data:text/css,">`,
    `theme.href = "data:text/css,body { background: black }"`,
  ],
  "a disabled stylesheet": [
    `<style>body { ${DARK} }</style><style id="day">body { background: white }</style>`,
    "day.disabled = true",
  ],
  "an inserted rule": [`<style id="rules"></style>`, `rules.sheet.insertRule("body { ${DARK} }")`],
  "a checkbox": [
    `<style>body:has(#night:checked) { ${DARK} }</style><input id="night" type="checkbox">`,
    "night.checked = true",
  ],
  "a transition": [
    `<style>body { background: white; transition: background 0.3s 0.1s } body.night { ${DARK} }</style>`,
    `document.body.className = "night"`,
  ],
  "a meta tag": [`<meta id="scheme" name="color-scheme" content="light">`, `scheme.content = "dark"`],
  "light text on a picture": ["", `wrapper.style = "color: white; background: ${PICTURE}"`],
  "light text on a layer of its own": [
    `<style>.night { color: white } .night::before { content: ""; position: fixed; inset: 0; z-index: -1; ${DARK} }</style>`,
    `document.body.className = "night"`,
  ],
};

const styleOf = (page, selector, name) =>
  page.locator(selector).evaluate((it, name) => getComputedStyle(it)[name], name);
const untilPaper = (page, scheme) =>
  eventually(async () => (await styleOf(page, "#plain section", "backgroundColor")) === PAPER[scheme]);

test("the widget", { timeout: 400_000 }, async (t) => {
  await using server = await serve();
  await using browser = await launch({ webGpu: false });
  await using site = await hostWidget(browser);
  const tag = (attributes = "") => `<lendwatt-widget ${attributes} server="${server.url}"></lendwatt-widget>`;
  const boxes = `<div id="wrapper" style="display: flex">
    ${tag(`id="plain"`)}${tag(`id="clear" style="--lendwatt-background: transparent"`)}
  </div>`;
  const untilClearBoxHasWhiteText = (page) =>
    eventually(async () => /255, 255, 255|srgb 1 1 1/.test(await styleOf(page, "#clear #title", "color")));

  for (const [way, [markup, script]] of Object.entries(WAYS_TO_TURN_DARK)) {
    await t.test(`follows a page that turns dark by ${way}`, async () => {
      await using page = await site.open(markup + boxes);
      await untilPaper(page, "light");
      await page.evaluate(script);
      await untilPaper(page, "dark");
      await untilClearBoxHasWhiteText(page);
    });
  }

  await t.test("follows a media query there and back, also after it was out of view", async () => {
    await using page = await site.open(
      `<style>@media (prefers-color-scheme: dark) { body { ${DARK} } }</style>${boxes}<div style="height: 300vh"></div>`,
    );
    await page.emulateMedia({ colorScheme: "dark" });
    await untilPaper(page, "dark");
    await page.evaluate("scrollTo(0, innerHeight * 2)");
    await page.emulateMedia({ colorScheme: "light" });
    await page.evaluate("scrollTo(0, 0)");
    await untilPaper(page, "light");
  });

  await t.test(
    "keeps a scheme that the site names, and suits its controls to the site's colours",
    async () => {
      await using page = await site.open(`<body style="${DARK}; color: #eee">
      ${tag(`id="plain" style="color-scheme: light"`)}
      ${tag(`id="white" style="--lendwatt-background: white"`)}
      ${tag(`id="inked" style="--lendwatt-text: #222"`)}`);
      await untilPaper(page, "light");
      for (const box of ["#white", "#inked"]) {
        assert.equal(await styleOf(page, `${box} #intensity`, "colorScheme"), "light", box);
      }
      await assertAccessible(page, "lendwatt-widget");
    },
  );

  await t.test("watches the page with no timer in Angular's zone", async () => {
    await using page = await site.open(
      `<script>${readFileSync("node_modules/zone.js/bundles/zone.umd.min.js")}</script><style id="rules"></style>`,
    );
    await page.evaluate(`var timers = [];
      Zone.current
        .fork({ name: "app", onScheduleTask(parent, _, zone, task) {
          if (task.source === "setInterval") timers.push(task.source);
          return parent.scheduleTask(zone, task);
        } })
        .run(() => document.body.insertAdjacentHTML("beforeend", ${JSON.stringify(boxes)}))`);
    await untilPaper(page, "light");
    await page.evaluate(`rules.sheet.insertRule("body { ${DARK} }")`);
    await untilPaper(page, "dark");
    assert.deepEqual(await page.evaluate("timers"), []);
  });

  await t.test("runs only the site's own texts from right to left", async () => {
    const texts = `text-title="ساعدنا!" text-start="ابدأ" text-destination="النتائج إلى" text-rate="السرعة"`;
    await using page = await site.open(`<html lang="ar" dir="rtl">${tag(`${texts} threads="many"`)}`);
    await untilText(page, "#error", /threads must be/);
    const own = ["#title", "#start", "#destination", "#destination span", "dl > :first-child dt"];
    const builtIn = ["#about", "#stop", "#status", "#error", ".pace", ".check", "dl > :last-child dt"];
    const directions = async (selectors) =>
      new Set(await Promise.all(selectors.map((selector) => styleOf(page, selector, "direction"))));
    assert.deepEqual(await directions(own), new Set(["rtl"]));
    assert.deepEqual(await directions(builtIn), new Set(["ltr"]));

    await page.evaluate(`document.dir = "ltr"`);
    assert.deepEqual(await directions([...own, ...builtIn]), new Set(["ltr"]));
  });

  await t.test(
    "calls Start by the site's label, in its name and in every language's status line",
    async () => {
      await using page = await site.open(tag(`workload="quantus" text-start="Count me in, $& all"`));
      await page.getByRole("button", { name: "Count me in, $& all", exact: true, disabled: false }).waitFor();
      for (const [language, { controls }] of Object.entries(WORDS)) {
        await page.locator("html").evaluate((it, language) => it.setAttribute("lang", language), language);
        const status = await page.textContent("#status");
        assert.ok(status.includes("Count me in, $& all") && !status.includes(controls.start), status);
      }
    },
  );
});
