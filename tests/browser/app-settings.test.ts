/** The app's page and settings.toml: what is shown is what runs. */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openApp, startApp } from "./app-rig";
import { assertAccessible } from "./axe";
import { click, launch, serve, untilAccepted, untilState, untilText } from "./harness";
import { ADDRESS, eventually, User } from "./program";
import { startUpstream } from "./upstream";

const chooseMining = (page) => page.locator("#workloads label", { hasText: "Quantus" }).click();

async function enter(page, selector, text) {
  await page.fill(selector, text);
  await page.press(selector, "Tab");
}

test("the app's page", { timeout: 400_000 }, async (t) => {
  await using browser = await launch({ webGpu: false });

  await t.test(
    "keeps the first pool's password when a backup is added, and gives it to no other",
    async () => {
      await using user = new User();
      await using pool = await startUpstream("tcp", 20_000);
      const app = await startApp(user, { quantus: "" });
      await using page = await openApp(browser, app);
      const untilPasswords = (expected) =>
        eventually(async () => {
          const { quantus } = await (await app.request("GET", "/app/settings")).json();
          return quantus.sources.map(({ hasPassword }) => hasPassword).join() === expected.join();
        });
      await chooseMining(page);
      await enter(page, "#pool-url", pool.address);
      await enter(page, "#pool-user", ADDRESS);
      await enter(page, "#pool-password", pool.token);
      await page.waitForSelector("#pool-password[placeholder=saved]");

      await enter(page, "#pool-url", `${pool.address}, 127.0.0.1:1`);
      await untilPasswords([true, false]);
      await untilText(page, "#terms-detail", RegExp(`Each pool pays ${ADDRESS}`));
      await click(page, "Start");
      await untilText(page, "#shares-accepted", /[1-9]/);
      await click(page, "Stop");

      await enter(page, "#pool-url", `127.0.0.1:1, ${pool.address}`);
      await untilPasswords([false, true]);
      await enter(page, "#pool-url", "127.0.0.1:1");
      await untilPasswords([false]);
      assert.equal(await page.getAttribute("#pool-password", "placeholder"), "if needed");
    },
  );

  await t.test("mines for no one only on request, and tells an account from an address", async () => {
    await using user = new User();
    await using page = await openApp(browser, await startApp(user, { quantus: "" }));
    await chooseMining(page);
    await click(page, "Start");
    await untilText(page, "#error", /pool.*practice/i);
    await page.check("#practice");
    await untilText(page, "#terms-detail", /no one is paid/);
    await click(page, "Start");
    await untilText(page, "#state", /Mining/);
    await click(page, "Stop");

    await enter(page, "#pool-url", "127.0.0.1:1");
    await enter(page, "#pool-user", "ada.rig");
    await untilText(page, "#terms-detail", /account ada\.rig\. That is no Quantus address/);
    await enter(page, "#pool-user", ADDRESS.slice(0, -1));
    await untilText(page, "#pool-user-refusal", /address/);
    await click(page, "Start");
    await untilText(page, "#error", /Correct the marked setting/);
    assert.doesNotMatch(await page.textContent("#terms-detail"), /ada|pays/);
    assert.match((await user.ask("status")).state, /idle|stopped/);
  });

  await t.test("refuses a value beside its control, in a person's words, while the run goes on", async () => {
    await using user = new User();
    await using server = await serve("--field-size=1e6");
    await using page = await openApp(browser, await startApp(user, { nice: `api-base = "${server.url}"` }));
    await click(page, "Start");
    await untilAccepted(page, 1);
    await page.click("#options summary");
    // The CPU works, and it has no sensor of a GPU's.
    for (const [id, text] of [
      ["hours", "at night"],
      ["max-temperature", "80"],
    ]) {
      await enter(page, `#${id}`, text);
      assert.doesNotMatch(await page.textContent(`#${id}-refusal`), /--|\bline \d|\.toml/);
      assert.equal(await page.getAttribute(`#${id}`, "aria-describedby"), `${id}-refusal`);
    }
    await assertAccessible(page);
    await untilAccepted(page, (await user.ask("status")).accepted + 2);

    await enter(page, "#max-temperature", "");
    await enter(page, "#hours", "0:00-24:00");
    await page.waitForSelector(".refusal", { state: "detached" });
  });

  await t.test("shows an edit of the file, or says why not until it is mended", async () => {
    await using user = new User();
    await using server = await serve("--field-size=1e6");
    const app = await startApp(user, { nice: `api-base = "${server.url}"\nusername = "ann"` });
    const file = join(user.data, "settings.toml");
    const edit = (from, to) => writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
    await using page = await openApp(browser, app);
    await click(page, "Start");
    await untilAccepted(page, 1);

    edit(`"ann"`, `"bo"\nintensity = "33%"`);
    await untilText(page, "#intensity-value", /^33%$/);
    assert.equal(await page.inputValue("#username"), "bo");
    await eventually(async () => (await server.results()).some(({ username }) => username === "bo"));

    edit(`"33%"`, `"lots"`);
    await untilText(page, "#settings-problems:visible", /percentage/);
    assert.equal(await page.textContent("#intensity-value"), "33%");
    await untilAccepted(page, (await user.ask("status")).accepted + 2);
    await page.fill("#intensity", "50");
    await untilText(page, "#intensity-refusal", /^Line \d+ of settings\.toml, intensity/);
    edit(`"lots"`, "40");
    await page.waitForSelector("#settings-problems", { state: "hidden" });
    await untilText(page, "#intensity-value", /^40%$/);
  });

  await t.test("names the payee that is mined for, while the file's is not in effect", async () => {
    await using user = new User();
    await using pool = await startUpstream("tcp", 20_000);
    const login = `url = "${pool.address}"\npassword = "${pool.token}"\nuser = "${ADDRESS}"`;
    await using page = await openApp(browser, await startApp(user, { quantus: login }));
    await chooseMining(page);
    await click(page, "Start");
    await untilText(page, "#shares-accepted", /[1-9]/);
    const file = join(user.data, "settings.toml");
    writeFileSync(file, `${readFileSync(file, "utf8").replace(ADDRESS, "ada")}max-temperature = 80\n`);
    await page.waitForSelector("#settings-problems");
    await untilText(page, "#terms-detail", RegExp(`^This run pays ${ADDRESS}`));
  });

  await t.test("gives the cause of a failure, also after a reload, until it is mended", async () => {
    await using user = new User();
    await using server = await serve("--field-size=1e6");
    const app = await startApp(user, { nice: `api-base = "${server.url}/nowhere"` });
    await using page = await openApp(browser, app);
    await click(page, "Start");
    await untilState(page, "stopped");
    await page.reload();
    const { failure } = await user.untilStatus(({ failure }) => failure);
    await page.locator("#error", { hasText: failure.message }).waitFor();
    await enter(page, "#server-url", server.url);
    await page.waitForSelector("#error:empty", { state: "attached" });
    await click(page, "Start");
    await untilAccepted(page, 1);
  });
});
