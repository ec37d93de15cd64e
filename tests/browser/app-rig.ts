/** The app's main story, which the tests of other platforms tell too. */

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  assertStoredRowsAreRight,
  click,
  launch,
  serve,
  untilAccepted,
  untilState,
  untilText,
} from "./harness";

const ON_ONE_THREAD = `backend = "cpu"\nthreads = 1\npriority = "normal"\npause-on-battery = false`;

/** `tables` has the lines of settings.toml for each workload. A flag would beat the page's sliders. */
export function startApp(user, tables) {
  const usual = (name) => (name === "nice" ? `${ON_ONE_THREAD}\nmode = "detailed"` : ON_ONE_THREAD);
  const text = Object.entries(tables).map(([name, lines]) => `[${name}]\n${usual(name)}\n${lines}\n`);
  mkdirSync(user.data, { recursive: true });
  writeFileSync(join(user.data, "settings.toml"), text.join("\n"));
  return user.app("--no-tray");
}

export async function openApp(browser, app) {
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.addInitScript("globalThis.__name = (named) => named");
  await page.goto(app.url);
  await page.waitForFunction(() => location.hash === "" && document.getElementById("version").textContent);
  return page;
}

/** `logOff` ends the app as the system would. */
export async function contributeThroughRestart(user, logOff) {
  await using server = await serve("--field-size=2e6", "--no-spare-thread");
  await using browser = await launch({ webGpu: false });
  const options = ["--no-tray", "--backend=cpu", "--threads=1"];
  const first = await user.app(...options);
  await first.request("PATCH", "/app/settings", {
    nice: { mode: "detailed", priority: "normal", intensity: 10, "pause-on-battery": false },
  });
  let page = await openApp(browser, first);
  await page.check("#to-other");
  await page.fill("#server-url", server.url);
  await page.fill("#username", "Zoë");
  assert.deepEqual([(await user.ask("status")).state, await server.results()], ["idle", []]);
  await click(page, "Start");
  await untilAccepted(page, 1);

  await page.close();
  const { accepted } = await user.ask("status");
  await user.untilStatus((status) => status.accepted > accepted);
  assert.deepEqual(await user.ask("app", "--no-open"), { url: first.url });

  await logOff(first);
  const second = await user.app(...options);
  page = await openApp(browser, second);
  await untilAccepted(page, 1);
  assert.equal(await page.inputValue("#username"), "Zoë");
  await click(page, "Stop");
  await untilState(page, "stopped");
  await page.locator("#history").waitFor();
  await page.click("#quit");
  await untilText(page, "#message", /has quit/);
  assert.equal((await second.ended()).code, 0);

  const results = await assertStoredRowsAreRight(server, 3);
  assert.ok(results.every(({ username }) => username === "Zoë"));
  await user.app(...options);
  assert.match((await user.ask("status")).state, /idle|stopped/);
  await user.ask("stop");
}
