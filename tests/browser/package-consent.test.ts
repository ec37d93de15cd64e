/** Nothing runs without the visitor's leave, and nothing is left behind. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, openPage, serve } from "./harness";
import { hostPackage, untilNoWorkers } from "./package-rig";

const TINY = `{ workload: "nice", base: 10, start: 47, size: 53, backend: "cpu" }`;
const ENDLESS = `{ workload: "nice", base: 50, start: "62e15", size: "1e15", backend: "cpu", threads: 1 }`;

/** Notes the page's calls, and stops its clock but for `skip`, so that a slow machine spends no more than a fast one. */
const WATCH = `
  globalThis.calls = [];
  for (const [owner, name] of [[globalThis, "fetch"], [WebAssembly, "compile"], [navigator.gpu, "requestAdapter"]]) {
    const real = owner[name];
    owner[name] = (...given) => (calls.push(name), real.apply(owner, given));
  }
  let [time, lastId, timers] = [0, 0, new Map()];
  performance.now = () => time;
  globalThis.setTimeout = (call, delay) => (timers.set(++lastId, { call, due: time + delay }), lastId);
  globalThis.clearTimeout = (id) => timers.delete(id);
  globalThis.skip = (seconds) => {
    time += 1000 * seconds;
    for (const [id, { call, due }] of [...timers]) if (due <= time && timers.delete(id)) call();
  };`;

/** Playwright's own `evaluate` would count as a gesture. */
async function openUntouched(browser, url) {
  const page = await browser.newPage();
  await page.addInitScript(WATCH);
  await page.goto(url);
  const session = await page.context().newCDPSession(page);
  const run = async (code) => {
    const expression = `import("/lendwatt.js").then(async (lendwatt) => { ${code} }).catch((it) => it.code ?? String(it))`;
    return (await session.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true }))
      .result.value;
  };
  return { page, run };
}

test("consent", async (t) => {
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: true });

  await t.test("start() is refused without a gesture, and nothing is touched", async () => {
    const { page, run } = await openUntouched(browser, site.url);
    await run(`document.body.innerHTML = "<lendwatt-widget></lendwatt-widget><button></button>"`);
    const create = `const it = await lendwatt.createContributor({ workload: "nice" });`;
    assert.equal(await run(`${create} it.start();`), "no-consent");
    const forged = `${create} const button = document.querySelector("button");
      return new Promise((_, reject) => { button.onclick = () => { try { it.start() } catch (error) { reject(error) } }; button.click(); });`;
    assert.equal(await run(forged), "no-consent");
    assert.deepEqual([await run("return calls"), page.workers()], [[], []]);
  });

  await t.test("scans and benchmarks share 30 seconds, until the visitor interacts", async () => {
    const { page, run } = await openUntouched(browser, site.url);
    const tiny = `return (await lendwatt.scan(${TINY})).numbers[0].number`;
    assert.equal(
      await run(`return lendwatt.bench({ workload: "nice-detailed", seconds: 31 })`),
      "no-consent",
    );
    await run(
      `globalThis.scans = [1, 2].map(() => lendwatt.scan(${ENDLESS}).catch((it) => it.code)); skip(14);`,
    );
    assert.equal(await run(tiny), "69");
    assert.deepEqual(await run("skip(1); return Promise.all(scans)"), ["no-consent", "no-consent"]);
    await untilNoWorkers(page);
    assert.equal(await run(tiny), "no-consent");

    await page.mouse.click(5, 5);
    assert.equal(await run(tiny), "69");
  });
});

test("50 cycles compile the wasm once, and leave no worker or device behind", async () => {
  await using server = await serve("--field-size=1e9");
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: true });
  const page = await openPage(
    browser,
    site.url,
    `const tell = (what) => new BroadcastChannel("watch").postMessage(what);
    const [{ requestDevice }, { destroy }] = [GPUAdapter.prototype, GPUDevice.prototype];
    GPUAdapter.prototype.requestDevice = function (...given) {
      return requestDevice.apply(this, given).then((device) => (tell("opened"), device));
    };
    GPUDevice.prototype.destroy = function () { tell("destroyed"); destroy.call(this); };
    WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: () => tell("compiled") });`,
  );
  await page.evaluate(() => {
    globalThis.seen = { opened: 0, destroyed: 0, compiled: 0 };
    new BroadcastChannel("watch").onmessage = ({ data }) => seen[data]++;
    const { compile } = WebAssembly;
    WebAssembly.compile = (bytes) => ++seen.compiled && compile(bytes);
  });

  // Each is stopped at another moment: at once, on its worker's first word, or with a device open.
  for (let cycle = 0; cycle < 50; cycle++) {
    await page.evaluate(
      async ([server, cycle]) => {
        const backend = cycle % 10 === 2 ? "webgpu" : "cpu";
        const it = await lendwatt.createContributor({
          workload: "nice",
          server,
          backend,
          threads: 2,
          allowSoftware: true,
        });
        const isDue = [() => true, (now) => now.message !== "Loading.", (now) => now.state !== "starting"][
          Math.min(cycle % 5, 2)
        ];
        await new Promise((resolve, reject) => {
          it.addEventListener("status", ({ detail }) => isDue(detail) && resolve());
          it.addEventListener("error", ({ detail }) => reject(detail));
          it.start();
        });
        it.stop();
      },
      [server.url, cycle],
    );
  }
  await untilNoWorkers(page);
  await page.waitForFunction(() => seen.destroyed === seen.opened);
  assert.deepEqual(await page.evaluate(() => seen), { opened: 5, destroyed: 5, compiled: 1 });
  assert.deepEqual((await page.evaluate(() => navigator.locks.query())).held, []);
});
