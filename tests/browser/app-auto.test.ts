/** The app's default mode, and what the page says that a search can find. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { ODDS_IN_ANY_BASE, oddsInBase } from "../../www/nice/page/odds";
import { openApp, startApp } from "./app-rig";
import { click, launch, listen, untilText } from "./harness";
import { User } from "./program";

const NO_NICE_ONLY_FIELD = '{"error":"internal","message":"Could not find any niceonly field!"}';

test("the odds are those of the base, and none are offered where nothing new can be found", () => {
  assert.match(oddsInBase("niceonly", 64, 2 ** 57), /about 1 in 1,200\. .* about 1 in 3[01]0 million\.$/);
  assert.match(oddsInBase("detailed", 43, 1e9), /cannot have a nice number.* only near misses/);
  assert.match(oddsInBase("niceonly", 50, 1e13), /already been through base 50.* only checks/);
  assert.match(oddsInBase("niceonly", 58, 1e15), /could have missed one/);
  assert.equal(oddsInBase("detailed", 200, 1), ODDS_IN_ANY_BASE);
});

test("with no mode saved, the app follows its server's work, and the page follows the app", async () => {
  await using user = new User();
  await using browser = await launch({ webGpu: false });
  let hasNiceOnly = true;
  await using server = await listen((request, response) => {
    const claim = (size) => {
      const range = { range_start: 5e12, range_end: 5e12 + size, range_size: size };
      response.end(JSON.stringify({ claim_id: 1, base: 40, ...range }));
    };
    if (request.url === "/claim/detailed") claim(1e9);
    else if (request.url === "/claim/niceonly" && hasNiceOnly) claim(1e10);
    else if (request.url === "/claim/niceonly") response.writeHead(500).end(NO_NICE_ONLY_FIELD);
    else if (request.url === "/submit") response.end('"OK"');
    else response.writeHead(404).end('{"error":"not_found"}');
  });
  const app = await startApp(user, { nice: `api-base = "${server.url}"\nintensity = 20` });
  await app.request("PATCH", "/app/settings", { nice: { mode: null } });
  await using page = await openApp(browser, app);
  assert.equal(await page.inputValue("#mode"), "auto");
  await untilText(page, "#odds-mode", /^Automatic/);

  await click(page, "Start");
  await untilText(page, "#message", /Nice-only, since the server has such fields/);
  await untilText(page, "#odds-base", /already been through base 40.* only checks/);
  assert.ok(await page.isVisible("#covered"));
  await page.reload();
  await untilText(page, "#message", /Nice-only, since/);

  hasNiceOnly = false;
  await untilText(page, "#message", /Detailed, since the server gives no nice-only field/);
  await untilText(page, "#odds-base", /only near misses and counts/);
  assert.ok(await page.isVisible("#histogram"));
  assert.equal(await page.inputValue("#mode"), "auto");
  assert.equal((await (await app.request("GET", "/app/settings")).json()).nice.mode, undefined);
});

test("while auto has no field, the page shows one search, and only that search's totals", async () => {
  await using user = new User();
  await using browser = await launch({ webGpu: false });
  const app = await startApp(user, { nice: "" });
  await app.request("PATCH", "/app/settings", { nice: { mode: null } });
  await using page = await openApp(browser, app);
  const { status, ...rest } = await (await app.request("GET", "/app/state")).json();
  let now = {};
  await page.route("**/app/state*", (route) =>
    route.fulfill({ json: { ...rest, status: { ...status, ...now } } }),
  );
  const report = async (mode, reason, accepted) => {
    const message = `Waiting, with ${accepted}.`;
    const lifetime = { searched: "1000", accepted };
    now = { workload: "nice", state: "waiting", message, auto: { mode, reason }, lifetime };
    await untilText(page, "#message", RegExp(message));
    const isNiceOnly = /nice-only/i.test(await page.innerText("#lifetime-title"));
    return [isNiceOnly ? "niceonly" : "detailed", await page.textContent("#lifetime-accepted")];
  };

  await untilText(page, "#lifetime-accepted", /^0$/);
  assert.deepEqual(await report("niceonly", "suits", 1), ["detailed", "0"]);
  assert.equal((await report("niceonly", "fields-in-hand", 2))[0], "niceonly");
  assert.equal((await report("detailed", "no-field", 3))[0], "detailed");
  await untilText(page, "#lifetime-accepted", /^3$/);
  await page.unrouteAll({ behavior: "wait" });
});
