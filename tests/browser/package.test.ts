/** The package's interface, as an embedder meets it. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { click, launch, listen, openPage, serve, untilText } from "./harness";
import { hostPackage, start, untilNoWorkers, untilStatus } from "./package-rig";

const BASE_TEN = { workload: "nice", base: 10, start: 47, size: 53, backend: "cpu" };
const QUANTUS = { workload: "quantus", header: "0f".repeat(32), nonce: 255n, count: 2, difficulty: 1 };

test("the package", async (t) => {
  await using server = await serve("--field-size=1e6");
  await using browser = await launch({ webGpu: false });
  const page = await openPage(browser, server.url);
  const call = (name, options) =>
    page.evaluate(([name, options]) => lendwatt[name](options), [name, options]);

  await t.test("reads numbers however they are written", async () => {
    const plain = await call("scan", BASE_TEN);
    assert.deepEqual(plain.numbers, [{ number: "69", num_uniques: 10 }]);
    assert.deepEqual(
      await call("scan", { ...BASE_TEN, start: 47n, size: " 5.3e1\n", mode: "Detailed" }),
      plain,
    );
    assert.deepEqual(await call("scan", { ...BASE_TEN, start: "0x2F", backend: "auto" }), plain);

    const hits = ["ff", "100"].map((nonce) => nonce.padStart(128, "0"));
    assert.deepEqual((await call("scan", QUANTUS)).hits, hits);
    assert.deepEqual((await call("scan", { ...QUANTUS, nonce: " 0xFF\n", count: "2e0" })).hits, hits);
  });

  await t.test("names the cause of every refusal", async () => {
    for (const [name, options, cause] of [
      ["scan", { ...BASE_TEN, base: 11 }, /base 11 has no range/],
      ["scan", { ...BASE_TEN, size: 54 }, /runs from 47 to 99/],
      ["scan", { ...BASE_TEN, size: -1 }, /not a whole number/],
      ["scan", { ...BASE_TEN, start: 2 ** 55 }, /above 2\^53/],
      ["scan", { ...BASE_TEN, size: undefined }, /size is missing/],
      ["scan", { ...BASE_TEN, backend: "webgpu" }, /WebGPU is not used: the browser offers no adapter/],
      ["scan", { ...BASE_TEN, threads: 0 }, /threads must be/],
      ["bench", { workload: "nice-detailed", seconds: 0 }, /seconds: it must be above 0/],
      ["scan", { ...QUANTUS, header: "12" }, /header: there are 2 hex digits, not 64/],
      ["scan", { ...QUANTUS, difficulty: 0n }, /difficulty must be at least 1/],
      ["createContributor", { workload: "quantus", server: "public" }, /Only the nice numbers search/],
      ["createContributor", { workload: "quantus", server: "/", pool: "/" }, /in place of server/],
      ["scan", { ...QUANTUS, nonce: 1.5 }, /not a whole number/],
      ["probe", { steps: 65_536 }, /steps: it must be from 1 to 65535/],
      ["createContributor", undefined, /workload must be/],
      ["createContributor", { workload: "nice", pool: "/" }, /not a pool/],
      ["createContributor", { workload: "nice", keepAwake: "yes" }, /true or false/],
      ["createContributor", { workload: "primes" }, /workload must be/],
      ["createContributor", { workload: "nice", server: "ftp://127.0.0.1" }, /server must be an address/],
      ["createContributor", { workload: "nice", server: "http://:word@127.0.0.1" }, /must be an address/],
      ["createContributor", { workload: "nice", username: "x".repeat(65) }, /at most 64/],
    ]) {
      const refusal = ([name, options]) => lendwatt[name](options).catch((it) => [it.code, it.message]);
      const [code, message] = await page.evaluate(refusal, [name, options]);
      assert.match(message, cause);
      assert.equal(code, options?.backend === "webgpu" ? "failed" : "bad-options", message);
    }
  });

  await t.test("measures a rate", async () => {
    const { rate, ...device } = await call("bench", { workload: "nice-detailed", seconds: 0.2, threads: 2 });
    assert.deepEqual(device, { backend: "cpu", device: "CPU (2 threads)", kernel: "simd-wasm128" });
    assert.ok(rate > 0);
  });

  await t.test("abandons a scan on a signal", async () => {
    const endless = { workload: "nice", base: 50, start: "62e15", size: "1e15" };
    const scan = page.evaluate((it) => lendwatt.scan({ ...it, signal: AbortSignal.timeout(300) }), endless);
    await assert.rejects(scan, /timed out/);
  });

  await t.test("runs from another origin, through start, pause, finish and a second start", async () => {
    await using embedder = await listen((_, response) => response.end("<!doctype html>"));
    await page.goto(embedder.url);
    await start(page, { server: ` ${server.url.slice(7)}/ ` }, `${server.url}/lendwatt.js`);
    await page.evaluate(() => {
      globalThis.results = [];
      contributor.addEventListener("result", ({ detail }) => results.push(detail.start));
    });
    await untilStatus(page, ({ state }) => state === "searching");
    for (const [command, state] of [
      ["pause", "paused"],
      ["start", "searching"],
      ["finish", "stopped"],
      ["start", "searching"],
      ["stop", "stopped"],
    ]) {
      await page.evaluate(`globalThis.wanted = "${state}"; contributor.${command}()`);
      await untilStatus(page, ({ state }) => state === wanted);
    }
    await untilNoWorkers(page);
    const results = await page.evaluate("results");
    assert.ok(results.includes("26507984537059635"));
    assert.deepEqual(results.toSorted(), (await server.results()).map(({ start }) => start).toSorted());
  });
});

test("the probe measures the GPU", async () => {
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: true });
  const page = await openPage(browser, site.url);
  const small = { lanes: 300, steps: " 1e1", reps: 1n, allowSoftware: true };
  const { chains, device, ...rest } = await page.evaluate((options) => lendwatt.probe(options), small);
  assert.deepEqual(rest, {
    backend: "webgpu",
    lanes: 300,
    steps: 10,
    reps: 1,
    skipped: [],
  });
  assert.match(device, /\w/);
  assert.ok(chains.length >= 3 && chains.every((it) => it.isCorrect && it.stepsPerSecond > 0));
});

test("the manual's snippets run", async () => {
  await using server = await serve();
  await using browser = await launch({ webGpu: false });
  const snippets = readFileSync("docs/package.md", "utf8").match(/(?<=^```js\n).*?(?=^```)/gms);
  const outcomes = [/Searching/, /mines practice jobs/, /^[\d.]+ numbers a second/];
  assert.equal(snippets.length, outcomes.length);

  for (const [index, snippet] of snippets.entries()) {
    await using page = await openPage(browser, server.url);
    await page.evaluate(() => {
      document.body.innerHTML = `<p id="output"></p><button id="startButton">Start</button><button id="stopButton">Stop</button>`;
    });
    const script = snippet.replace(/^import (.*) from "lendwatt";/, "const $1 = lendwatt;");
    await page.evaluate(`(async () => { ${script} })()`);
    if (snippet.includes("startButton")) {
      await Promise.all([page.waitForEvent("worker"), click(page, "Start")]);
    }
    await untilText(page, "#output", outcomes[index]);
    await click(page, "Stop");
    await untilNoWorkers(page);
  }
});
