/** The page, in a browser that holds what earlier releases stored. `tests/formats/README.md` describes the samples. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { click, launch, openPage, serveCopyOf, untilAccepted, untilText } from "./harness";
import { untilNoWorkers } from "./package-rig";

const SAMPLES = "tests/formats/0.1.0";
/** The server that the samples name. It does not exist: the test's own answers for it, as the browser's proxy. */
const SITE = "http://work.test";

const sample = (name) => JSON.parse(readFileSync(`${SAMPLES}/${name}`, "utf8"));

/** The records that are the same as the native program's, and over them the browser's own. */
function sampleDatabase() {
  const database = sample("browser/indexeddb.json");
  const folder = `${SAMPLES}/data/records`;
  const common = readdirSync(folder).map((key) => [key, readFileSync(`${folder}/${key}`, "utf8")]);
  database.stores.records = { ...Object.fromEntries(common), ...database.stores.records };
  return database;
}

/** Runs in the page. */
async function fillStorage([{ name, version, stores }, items]) {
  Object.assign(localStorage, items);
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const [name, records] of Object.entries(stores)) {
      const store = request.result.createObjectStore(name);
      for (const [key, value] of Object.entries(records)) store.put(value, key);
    }
  };
  await new Promise((resolve) => (request.onsuccess = resolve));
  request.result.close();
}

async function openWith(browser, server, database, items = sample("browser/local-storage.json")) {
  const context = await browser.newContext({ proxy: { server: server.url } });
  await context.addInitScript(
    `Object.defineProperty(Navigator.prototype, "hardwareConcurrency", { value: 4 })`,
  );
  // The sample's claims are overdue, so the server would hand their fields out again. New claims get no reply.
  await context.route(/\/claim\/(detailed|niceonly|midout)/, () => {});
  await using blank = await context.newPage();
  await blank.goto(`${SITE}/ping`);
  await blank.evaluate(fillStorage, [database, items]);
  return await openPage(context, SITE);
}

const totals = (page) =>
  page.evaluate(`Promise.all(["nice", "nice-only", "quantus"].map(lendwatt.lifetimeTotals))`);

test("with what 0.1.0 stored, the page", { timeout: 400_000 }, async (t) => {
  await using server = await serveCopyOf(`${SAMPLES}/data`, "--base=10", "--stay", "--confirm=none");
  await using browser = await launch({ webGpu: false });
  const page = await openWith(browser, server, sampleDatabase());

  await t.test("has every setting", async () => {
    const settings = await page.evaluate(() =>
      Array.from(
        document.querySelectorAll("[data-saved], #to-other, #server-url, #workload-quantus"),
        (it) => [it.id, it.matches("[type=checkbox], [type=radio]") ? it.checked : it.value],
      ),
    );
    const shown = Object.fromEntries(settings);
    for (const [id, value] of Object.entries({
      "workload-quantus": true,
      username: "ada",
      mode: "niceonly",
      "to-other": true,
      "server-url": SITE,
      intensity: "95",
      threads: "2",
      "pause-on-battery": false,
      "pause-when-hidden": true,
      "keep-awake": true,
      backend: "cpu",
      "allow-software": true,
    })) {
      assert.equal(shown[id], value, id);
    }
  });

  await t.test("has the totals, and exports the same finds", async () => {
    assert.deepEqual(await totals(page), [
      { searched: "816775", accepted: 1 },
      { searched: "518427576174", accepted: 1 },
      { searched: "3620480", accepted: 6 },
    ]);
    await untilText(page, "#lifetime-accepted", /^6$/);
    await page.check("#workload-nice");
    const [download] = await Promise.all([page.waitForEvent("download"), click(page, "Export finds")]);
    const exported = JSON.parse(readFileSync(await download.path(), "utf8"));
    assert.deepEqual(exported, sample("browser/lendwatt-finds.json"));
  });

  await t.test("sends the unsent results, resumes the fields, and adds to the totals", async () => {
    for (const [mode, fields, resumed] of [
      ["niceonly", 2, /Resumed .*1,916,284,264,916.* at 97%/],
      ["detailed", 3, /Resumed .*3,339,797.* at 12%/],
    ]) {
      await page.selectOption("#mode", mode);
      await click(page, "Start");
      await untilAccepted(page, fields);
      await untilText(page, "#notices", resumed);
      await click(page, "Stop");
      await untilNoWorkers(page);
    }
    const results = await server.results();
    assert.equal(results.length, sample("results.json").length);
    for (const expected of sample("results.json")) {
      const stored = results.find(({ mode, start }) => mode === expected.mode && start === expected.start);
      assert.deepEqual(stored, { ...stored, ...expected });
    }
    assert.deepEqual(await totals(page), [
      { searched: String(816_775 + 6_425_828 - 799_002), accepted: 4 },
      { searched: String(1e9 + 53 + 530e9), accepted: 3 },
      { searched: "3620480", accepted: 6 },
    ]);
  });

  await t.test("shows the best find that 0.2.0 added to it", async () => {
    const items = JSON.parse(readFileSync("tests/formats/0.2.0/browser/local-storage.json", "utf8"));
    // The samples' records hold this find too, and a better one.
    const database = sampleDatabase();
    database.stores.records = {};
    await using page = await openWith(browser, server, database, items);
    await untilText(page, "#best-title", /Your best find/);
    assert.equal(await page.textContent("#best-number"), "3,654,186");
  });

  await t.test("passes over a record that is damaged, or a later release's", async () => {
    const database = sampleDatabase();
    Object.assign(database.stores.records, {
      "totals-nice": `{"version":999,"searched":"5","accepted":1}`,
      "totals-nice-only": `{"version":1,"searched":5,"accepted":"one"}`,
      "totals-quantus": "null",
      "find-10-1": `{"version":1,"base":10}`,
      "find-10-2": "{",
    });
    const page = await openWith(browser, server, database);
    assert.deepEqual(await totals(page), Array(3).fill({ searched: "0", accepted: 0 }));
    assert.deepEqual(await page.evaluate("lendwatt.keptFinds()"), sample("browser/lendwatt-finds.json"));
  });
});
