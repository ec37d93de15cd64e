/** `<lendwatt-widget>` on another origin's page, under a strict CSP. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible } from "./axe";
import { acceptedOn, click, launch, listen, serve } from "./harness";
import { startUpstream } from "./upstream";

const PAYEE = "The <b>Ünï</b> chess club";

test("the widget", { timeout: 300_000 }, async (t) => {
  await using upstream = await startUpstream("tcp", 100_000);
  await using server = await serve("--field-size=1e6", `--payee=${PAYEE}`, ...upstream.options);
  await using browser = await launch({ webGpu: false });
  let markup = "";
  await using site = await listen((_, response) => {
    const policy = `default-src 'none'; script-src ${server.url} 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self' ${server.url}`;
    response.writeHead(200, {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy,
    });
    response.end(`<!doctype html><script type="module" src="${server.url}/lendwatt.js"></script>${markup}`);
  });
  const embed = async (attributes) => {
    markup = `<lendwatt-widget ${attributes} server="${server.url}"></lendwatt-widget><button>Other</button>`;
    const page = await browser.newPage({ locale: "en-GB" });
    page.setDefaultTimeout(60_000);
    await page.goto(site.url);
    return page;
  };
  const onWidget = (page, action, value) => page.locator("lendwatt-widget").evaluate(action, value);
  const untilCounted = (page) => page.locator("#accepted", { hasText: /[1-9]/ }).waitFor();

  await t.test("takes a field from the keyboard to accepted, and stops when it is removed", async () => {
    await using page = await embed(`username="guest" intensity=" 60% " threads="1"`);
    await page.waitForSelector("#start:enabled");
    assert.equal(await page.textContent("#destination"), `Results go to ${new URL(server.url).host}`);
    assert.equal(await page.textContent("#percent"), "60%");
    assert.ok(await page.isHidden("#notice"));
    await assertAccessible(page, "lendwatt-widget");
    assert.deepEqual(page.workers(), []);

    const result = onWidget(
      page,
      (it) => new Promise((done) => it.addEventListener("result", (e) => done(e.detail))),
    );
    await page.press("#start", "Enter");
    assert.equal((await result).size, "1000000");
    await untilCounted(page);
    await page.locator("#rate", { hasText: /[1-9]/ }).waitFor();
    assert.equal((await server.results())[0].username, "guest");

    await page.keyboard.press("Enter");
    await page.waitForSelector("#status[data-state=stopped]");
    const total = await acceptedOn(page);
    await page.keyboard.press("Enter");
    assert.ok((await acceptedOn(page)) >= total);

    await page.waitForSelector("#status[data-state=searching]");
    const closed = page.workers().map((worker) => worker.waitForEvent("close"));
    assert.ok(closed.length > 0);
    await onWidget(page, (it) => it.remove());
    await Promise.all(closed);
  });

  await t.test("is not started by a script, even just after a click", async () => {
    await using page = await embed("");
    await page.waitForSelector("#start:enabled");
    await click(page, "Other");
    await page.locator("#start").evaluate((start) => start.click());
    assert.equal(await page.getAttribute("#status", "data-state"), "idle");
  });

  await t.test("runs on through a new text or intensity, and stops for new work", async () => {
    await using page = await embed(`threads="1"`);
    await click(page, "Start");
    await page.waitForSelector("#status[data-state=searching]");
    await onWidget(page, (it) => it.setAttribute("text-searching", "Suche läuft"));
    await onWidget(page, (it) => it.setAttribute("intensity", "30"));
    await page.locator("#status", { hasText: "Suche läuft" }).waitFor();
    assert.equal(await page.textContent("#percent"), "30%");

    await page.fill("#intensity", "20");
    await onWidget(page, (it) => it.setAttribute("intensity", "100"));
    assert.equal(await page.textContent("#percent"), "20%", "the visitor's choice stands");
    assert.ok(await page.isEnabled("#stop"));

    await onWidget(page, (it) => it.setAttribute("workload", "quantus"));
    assert.equal(await page.getAttribute("#status", "data-state"), "stopped");
    assert.equal(await page.textContent("#accepted"), "0");
    assert.match(await page.textContent("#notice"), /mining/);
  });

  await t.test("keeps its mining notice through any texts and theme, and mines", async () => {
    await using page = await embed(`workload=" Quantus " threads="1" text-start=" "`);
    const notice = page.locator("#notice", { hasText: PAYEE });
    await notice.waitFor();
    await assertAccessible(page, "lendwatt-widget");
    const look = () =>
      notice.evaluate((it) => {
        const { color, backgroundColor, font, opacity, webkitTextFillColor, textIndent } =
          getComputedStyle(it);
        return [
          it.textContent,
          color,
          backgroundColor,
          font,
          opacity,
          webkitTextFillColor,
          textIndent,
          it.offsetHeight,
        ];
      });
    const plain = await look();
    assert.match(plain[0], /cryptocurrency mining/);

    await onWidget(page, (it) => {
      for (const name of ["title", "about", "destination", "notice", "warning"]) {
        it.setAttribute(`text-${name}`, "<i>Hello</i>");
      }
      it.textContent = "Hello";
      it.style.cssText =
        "color: transparent; -webkit-text-fill-color: transparent; text-indent: -999px; line-height: 0";
      for (const name of ["background", "text", "accent", "on-accent", "border"]) {
        it.style.setProperty(`--lendwatt-${name}`, "transparent");
      }
      it.style.setProperty("--lendwatt-font", "fantasy");
      it.style.setProperty("--lendwatt-font-size", "6px");
    });
    assert.deepEqual(await look(), plain);
    assert.equal(await page.textContent("#title"), "<i>Hello</i>");
    assert.equal(
      await page.locator("#title").evaluate((it) => getComputedStyle(it).color),
      "rgba(0, 0, 0, 0)",
    );

    await click(page, "Start");
    await untilCounted(page);
  });

  await t.test("takes every variable of the manual's theme", async () => {
    await using page = await embed("");
    const [theme] = readFileSync("docs/embedding.md", "utf8").match(/(?<=^```css\n)[^`]*/m);
    await page.evaluate((theme) => {
      document.adoptedStyleSheets = [new CSSStyleSheet()];
      document.adoptedStyleSheets[0].replaceSync(theme);
    }, theme);
    const look = (selector, ...names) =>
      page.locator(selector).evaluate((it, names) => names.map((name) => getComputedStyle(it)[name]), names);
    assert.deepEqual(await look("section", "backgroundColor", "color", "borderColor", "borderRadius"), [
      "rgb(255, 255, 255)",
      "rgb(34, 34, 34)",
      "rgb(221, 221, 221)",
      "6px",
    ]);
    assert.deepEqual(await look("#start:enabled", "backgroundColor", "color", "fontFamily", "fontSize"), [
      "rgb(67, 56, 202)",
      "rgb(255, 255, 255)",
      "Georgia, serif",
      "16px",
    ]);
  });

  await t.test("says what is wrong, and cannot be started", async () => {
    for (const [attributes, cause] of [
      [`workload="primes"`, /workload must be/],
      [`threads="many"`, /threads must be .*many/],
      [`intensity="150"`, /intensity must be/],
      [`workload="quantus" server="/"`, /No Quantus relay answered/],
    ]) {
      await using page = await embed(attributes);
      assert.match(await page.textContent("#error:visible"), cause);
      assert.ok(await page.isDisabled("#start"));
      assert.equal(await page.isVisible("#retry"), attributes.includes("quantus"), "only where it may help");
    }
  });
});
