/** `<lendwatt-widget>` for visitors who read no English. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { WORDS as NICE } from "../../www/nice/widget-words";
import { WORDS as QUANTUS } from "../../www/quantus/widget-words";
import { WORDS } from "../../www/widget/words";
import { assertAccessible } from "./axe";
import { launch, proxy, serve, untilText } from "./harness";
import { hostWidget } from "./widget-rig";

const TRANSLATIONS = ["de", "fr", "es", "pt", "ru", "ja", "ko", "zh"];

function sentences(words) {
  if (typeof words === "function") return [words("1", 2)];
  return typeof words === "string" ? [words] : Object.values(words).flatMap(sentences);
}

test("no translation has a sentence that was left in English", () => {
  for (const table of [WORDS, NICE, QUANTUS]) {
    const english = new Set(sentences(table.en));
    for (const language of TRANSLATIONS) {
      assert.deepEqual(
        sentences(table[language]).filter((it) => english.has(it)),
        [],
      );
    }
  }
});

test("the widget", { timeout: 300_000 }, async (t) => {
  await using server = await serve("--field-size=1e5");
  await using browser = await launch({ webGpu: false });
  await using site = await hostWidget(browser);
  const tag = (attributes) => `<lendwatt-widget ${attributes} server="${server.url}"></lendwatt-widget>`;
  const setLang = (page, selector, lang) =>
    page.locator(selector).evaluate((it, lang) => it.setAttribute("lang", lang), lang);

  await t.test("gives its notice and its controls in each language, and fits 160 px", async () => {
    await using page = await site.open(`<div style="width: 160px">${tag(`workload="quantus"`)}</div>`);
    await page.waitForSelector("#start:enabled");
    for (const language of TRANSLATIONS) {
      await setLang(page, "html", language);
      const { warning, practice } = QUANTUS[language];
      assert.equal(await page.textContent(`#notice[lang=${language}]`), `${warning} ${practice}`);
      const fontLanguage = (it) => getComputedStyle(it).webkitLocale;
      assert.equal(await page.locator("#notice strong").evaluate(fontLanguage), `"${language}"`);
      assert.equal(await page.textContent("#start"), WORDS[language].controls.start);
      const { states, controls } = WORDS[language];
      assert.equal(await page.textContent("#status"), states.idle.replace("#", controls.start));
      assert.equal(await page.locator("section").evaluate((it) => it.scrollWidth - it.clientWidth), 0);
    }
    await assertAccessible(page, "lendwatt-widget");
  });

  await t.test("takes the nearest lang, however it is written, and otherwise English", async () => {
    await using page = await site.open(
      `<html lang="de"><div id="outer" lang="fr"><template shadowrootmode="open">${tag("")}</template></div>`,
    );
    await untilText(page, "#start", /Démarrer/);
    for (const [lang, start] of [
      [" pt_BR", "Iniciar"],
      ["ZH-Hans-cn", "开始"],
      ["it", "Start"],
      ["not a tag!", "Start"],
      ["", "Start"],
    ]) {
      await setLang(page, "#outer", lang);
      assert.equal(await page.textContent("#start"), start, lang);
    }
    await setLang(page, "lendwatt-widget", "ko");
    assert.equal(await page.textContent("#start"), "시작");
  });

  await t.test("writes numbers, reasons and plurals to match, and a new lang stops nothing", async () => {
    let isDown = false;
    await using gate = await proxy(server.url, async (path) => assert.ok(!isDown || path !== "/submit"));
    await using page = await site.open(`<html lang="de">${tag(`server="${gate.url}" threads="1"`)}`);
    await page.click("#start");
    await untilText(page, "#work", /^\d+,\d+\sMio\.$/);
    assert.equal(await page.textContent("#percent"), "100\u00a0%");

    isDown = true;
    await untilText(page, "#status", /Der Server ist nicht erreichbar.* Ergebnisse müssen noch/);
    await setLang(page, "html", "ru");
    assert.ok(await page.isEnabled("#stop"));
    await page.click("#stop");
    const [, count, noun] = (await page.textContent("#status")).match(/^Остановлено.* (\d+) (\S+)\.$/);
    const forms = { one: "результат", few: "результата", many: "результатов" };
    assert.equal(noun, forms[new Intl.PluralRules("ru").select(Number(count))]);
  });

  await t.test("tells the visitor of an error in their language, and the owner its cure", async () => {
    await using page = await site.open(`<html lang="es">${tag(`threads="many"`)}`);
    await untilText(page, "#error [lang=es]", /no está bien configurado/);
    await untilText(page, "#error [lang=en]", /threads must be/);
  });
});
