/** Workers that die, storage that fails, and servers that misbehave, in the browser's own plumbing. */

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { test } from "node:test";
import { build } from "esbuild";
import { niceRules } from "../../www/nice/rules";
import { assertStoredRowsAreRight, launch, listen, openPage, serve } from "./harness";
import { hostPackage, start, untilError, untilNoWorkers, untilStatus, workerNamed } from "./package-rig";

const CORS = { "access-control-allow-origin": "*", "access-control-expose-headers": "retry-after" };
const CRASH = "setTimeout(() => { throw new Error('a crash'); })";

/** No day ends there during a test. These names have the sign the other way round. */
function zoneAtNoon() {
  const hoursBehind = new Date().getUTCHours() - 12;
  return `Etc/GMT${hoursBehind < 0 ? "" : "+"}${hoursBehind}`;
}

async function untilMoreAreAccepted(page) {
  await page.evaluate("globalThis.before = contributor.status.accepted");
  return untilStatus(page, ({ accepted }) => accepted > before + 2);
}

test("a run outlives its workers", { concurrency: true }, async (t) => {
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });

  const survives = ([what, name, death, notice]) =>
    t.test(what, async () => {
      await using server = await serve("--field-size=1e6");
      await using page = await openPage(browser, site.url);
      await start(page, { server: server.url, threads: 1, intensity: 20 });
      await untilMoreAreAccepted(page);
      await (await workerNamed(page, name)).evaluate(death);
      await untilStatus(page, ({ notices }) => notices.some((it) => /worker|opened again/.test(it)));
      assert.match((await untilMoreAreAccepted(page)).notices.join(), notice);
      await page.evaluate("contributor.stop()");
      // A result that was accepted just before a crash is sent, and counted, again.
      await assertStoredRowsAreRight(server, 3);
    });
  await Promise.all(
    [
      ["the engine's crashes", "lendwatt", CRASH, /a crash.*A new one took over/],
      ["the engine's vanishes", "lendwatt", "setTimeout(close)", /silent.*A new one took over/],
      ["a CPU worker crashes", "lendwatt-cpu", CRASH, /a crash/],
      ["a CPU worker vanishes", "lendwatt-cpu", "setTimeout(close)", /opened again.*15 s/],
    ].map(survives),
  );

  await t.test("but gives up on one that always crashes", async () => {
    await using server = await listen(() => {});
    await using page = await openPage(browser, site.url, `addEventListener("message", () => ${CRASH})`);
    await start(page, { server: server.url });
    assert.match((await untilError(page)).message, /worker died: .*a crash/);
  });
});

test("a nice number that a new worker finds again is listed once", () => {
  const status = { searched: 53, accepted: 0, nice: [{ base: 10, number: "69", num_uniques: 10 }] };
  assert.deepEqual(niceRules.addCounts(status, structuredClone(status)).nice, status.nice);
});

test("work goes on, with a warning, where storage is", async (t) => {
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });
  const refuse = (method, name) => `${method} = () => { throw new DOMException("", "${name}"); };`;
  const countConnections = `const open = indexedDB.open.bind(indexedDB);
    self.connections = 0;
    indexedDB.open = (...given) => (self.connections++, open(...given));`;

  for (const [what, prelude, notice, connections] of [
    [
      "forbidden",
      refuse("indexedDB.open = navigator.locks.request", "SecurityError"),
      /forbids this site to store/,
      0,
    ],
    [
      "full",
      refuse("IDBObjectStore.prototype.put", "QuotaExceededError"),
      /storage for this site is full/,
      1,
    ],
  ]) {
    await t.test(what, async () => {
      await using server = await serve("--field-size=1e5");
      await using page = await openPage(browser, site.url, countConnections + prelude);
      await start(page, { server: server.url });
      assert.match((await untilMoreAreAccepted(page)).notices.join(), notice);
      // A connection is never collected, so a new one for each failed write would pile up.
      assert.equal(await (await workerNamed(page, "lendwatt")).evaluate("self.connections"), connections);
    });
  }
});

test("totals and finds are kept, and read without a worker", async () => {
  await using server = await serve("--base=10", "--stay");
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });
  const context = await browser.newContext({ timezoneId: zoneAtNoon() });
  const find = { base: 10, number: "69", num_uniques: 10 };
  const totals = (page) =>
    page.evaluate(`Promise.all(["nice", "nice-only", "quantus"].map(lendwatt.lifetimeTotals))`);
  const [none, all] = [
    { searched: "0", accepted: 0 },
    { searched: "53", accepted: 1 },
  ];

  for (const [mode, expected] of [
    [" Nice-only", [none, all, none]],
    ["detailed", [all, all, none]],
  ]) {
    await using tab = await openPage(context, site.url);
    await start(tab, { server: server.url, mode });
    assert.deepEqual((await untilStatus(tab, ({ accepted }) => accepted > 0)).nice, [find]);
    await tab.evaluate("contributor.stop()");
    await untilNoWorkers(tab);
    assert.deepEqual(await totals(tab), expected);
  }

  const page = await openPage(context, site.url);
  const days = await page.evaluate(`lendwatt.dailyTotals("nice")`);
  assert.deepEqual(
    [await totals(page), Object.values(days), await page.evaluate("lendwatt.keptFinds()")],
    [[all, all, none], [all], [{ ...find, date: Object.keys(days)[0] }]],
  );
  assert.deepEqual(page.workers(), []);
});

test("a start straight after a stop resumes the same field", async () => {
  await using server = await serve("--field-size=1e11");
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });
  const page = await openPage(browser, site.url);
  await start(page, { server: server.url });
  // The size tells it from the field that the device is checked with.
  const { field } = await untilStatus(
    page,
    ({ field }) => Number(field?.size) === 1e11 && field.progress > 0,
  );
  // As on a busy machine, the worker is slow to stop.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...given) {
      if (given[0].command === "stop") setTimeout(() => postMessage.apply(this, given), 2500);
      else postMessage.apply(this, given);
    };
  });
  await page.evaluate("contributor.stop(); contributor.start()");
  const { field: resumed } = await untilStatus(page, ({ field }) => Number(field?.size) === 1e11);
  assert.equal(resumed.start, field.start);
  assert.ok(resumed.progress >= field.progress);
  await untilStatus(page, ({ field }) => field.secondsLeft > 0);
});

test("a lock has one holder among tabs, and ends with it", async (t) => {
  const bundle = await build({
    entryPoints: ["www/worker/store.ts"],
    bundle: true,
    format: "esm",
    write: false,
  });
  await using site = await hostPackage({ pages: { "/store.js": bundle.outputFiles[0].text } });
  await using browser = await launch({ webGpu: false });

  for (const [what, prepare] of [
    ["with Web Locks", ""],
    ["on an insecure origin, which has none", "delete Navigator.prototype.locks"],
  ]) {
    await t.test(what, async () => {
      await using context = await browser.newContext();
      await context.addInitScript(prepare);
      const [a, b] = [await openPage(context, site.url), await openPage(context, site.url)];
      const CLAIM = `import("/store.js").then(({ Store }) => (globalThis.claim = new Store().claim("a")).isGranted)`;
      const granted = await Promise.all([a.evaluate(CLAIM), b.evaluate(CLAIM)]);
      assert.deepEqual(granted.toSorted(), [false, true]);

      const [holder, other] = granted[0] ? [a, b] : [b, a];
      assert.equal(await holder.evaluate(`claim.release(), ${CLAIM}`), true);
      assert.equal(await other.evaluate(CLAIM), false);
      await holder.close();
      await other.evaluate("const { now } = Date; Date.now = () => now() + 8000");
      await other.evaluate(`(async () => { while (!(await ${CLAIM})); })()`);
    });
  }
});

test("a bad reply is a bounded wait that explains itself", async (t) => {
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });
  function* endless() {
    for (;;) yield " ".repeat(65_536);
  }

  for (const [what, answer, message] of [
    [
      "endless",
      (response) => Readable.from(endless()).pipe(response.writeHead(200, CORS)),
      /longer than 1048576 bytes/,
    ],
    [
      "cut off",
      (response) => response.writeHead(200, CORS).write("{", () => response.destroy()),
      /cut off|could not be reached/,
    ],
    [
      "busy",
      (response) => response.writeHead(429, { ...CORS, "retry-after": "99" }).end(),
      /busy or restarting.*Next try in (9\d|100) s/,
    ],
  ]) {
    await t.test(what, async () => {
      await using server = await listen((_, response) => answer(response));
      await using page = await openPage(browser, site.url);
      await start(page, { server: server.url });
      assert.match((await untilStatus(page, (it) => it.message.includes("Next try"))).message, message);
    });
  }
});
