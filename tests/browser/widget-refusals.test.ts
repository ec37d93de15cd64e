/** `<lendwatt-widget>` when a policy, a pool or an organiser turns its work away. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { WORDS as QUANTUS } from "../../www/quantus/widget-words";
import { WORDS } from "../../www/widget/words";
import { launch, listen, serve, untilText } from "./harness";
import { User } from "./program";
import { startUpstream } from "./upstream";
import { hostWidget } from "./widget-rig";

const LANGUAGES = Object.keys(WORDS);
const RECORD_ERRORS = `globalThis.errors = [];
  addEventListener("error", ({ detail }) => detail && errors.push([detail.code, detail.reason]), true);`;

const tag = (attributes) => `<lendwatt-widget ${attributes} threads="1"></lendwatt-widget>`;
const setLang = (page, lang) =>
  page.locator("html").evaluate((it, lang) => it.setAttribute("lang", lang), lang);

test("the widget", { timeout: 400_000 }, async (t) => {
  await using browser = await launch({ webGpu: false });
  await using site = await hostWidget(browser);

  await t.test(
    "names the policy that keeps it from asking a relay, and blames it for nothing else",
    async () => {
      await using silent = await listen((_, response) => response.destroy());
      const miner = tag(`workload="quantus" server="${silent.url}"`);
      const meta = (policy) => `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
      for (const policy of ["default-src 'self'", "connect-src 'none'"]) {
        await using page = await site.open(meta(policy) + miner, RECORD_ERRORS);
        await untilText(page, "#error", RegExp(`Content-Security-Policy.* Add ${silent.url} to connect-src`));
        assert.deepEqual(await page.evaluate("errors.at(-1)"), ["server-blocked", null]);
        assert.ok(await page.isHidden("#retry"));
        assert.ok(await page.isDisabled("#start"));
      }

      await using page = await site.open(meta(`connect-src ${silent.url}`) + miner);
      await untilText(page, "#error", /could not be reached/);
      assert.doesNotMatch(await page.textContent("#error"), /connect-src/);
    },
  );

  await t.test("says while the relay's pool rejects the work, beside a site's own text", async () => {
    await using pool = await startUpstream("tcp", 20_000);
    pool.answer({ error: "Banned" });
    await pool.until("ready");
    await using relay = await serve("--payee=The club", ...pool.options);
    await using page = await site.open(
      tag(`workload="quantus" server="${relay.url}" text-searching="Thanks!"`),
    );
    await page.click("#start");
    await page.waitForSelector("#warning");
    await untilText(page, "#status", /^Thanks!$/);
    for (const language of LANGUAGES) {
      await setLang(page, language);
      assert.equal(await page.textContent("#warning"), QUANTUS[language].poolRefuses);
    }

    pool.answer({ result: true });
    await page.waitForSelector("#warning", { state: "hidden" });
    assert.ok(await page.isEnabled("#stop"));
  });

  await t.test("tells of a banned name in every language", async () => {
    await using organiser = new User();
    const server = await organiser.serve("--field-size=1e5");
    await organiser.ask("admin", "ban", "Zoë");
    await using page = await site.open(tag(`server="${server.url}" username=" Zoë "`), RECORD_ERRORS);
    await page.click("#start");
    await untilText(page, "#error", /banned the name “Zoë”/);
    for (const language of LANGUAGES.filter((it) => it !== "en")) {
      await setLang(page, language);
      assert.equal(await page.textContent(`#error [lang=${language}]`), WORDS[language].reasons.banned);
    }
    assert.deepEqual(await page.evaluate("errors"), [["failed", "banned"]]);

    // The name's results are kept, and are refused again in this run, which is another name's.
    await page.locator("lendwatt-widget").evaluate((it) => it.setAttribute("username", "Ada"));
    await page.click("#start");
    await untilText(page, "#accepted", /[1-9]/);
    assert.ok(await page.isHidden("#error"));
  });
});
