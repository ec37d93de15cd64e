/** The vectors of the native conformance tests, through the package in real Chromium and Firefox. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { niceAnswer } from "../vectors/generate";
import { openPackageInFirefox } from "./firefox";
import { launch, openPage, serve } from "./harness";

const { cases } = JSON.parse(readFileSync("tests/vectors/nice-detailed.json", "utf8"));

/** Each scan starts a worker and compiles a shader, which on a software GPU takes seconds. */
const SOFTWARE_SPREAD = [10, 40, 49, 50, 64, 97];

async function openInChromium(url) {
  const browser = await launch({ webGpu: true });
  return { page: await openPage(browser, url), [Symbol.asyncDispose]: () => browser.close() };
}

const PATHS = [
  ["the CPU", "cpu", openInChromium],
  ["Chromium's WebGPU", "webgpu", openInChromium],
  ["Firefox's WebGPU", "webgpu", openPackageInFirefox],
];

function hasSoftwareGpu(page) {
  return page.evaluate(async () => {
    const adapter = await navigator.gpu.requestAdapter();
    return adapter.info.isFallbackAdapter ?? adapter.isFallbackAdapter;
  });
}

function plainScan(base, start, size) {
  const range = { base, start: String(start), size: String(size) };
  return { ...range, ...niceAnswer(range) };
}

/** Seeded random ranges, between the vectors at the two ends of each base's range. */
function randomCases() {
  let seed = 2026n;
  const below = (bound) => {
    seed = (seed * 0x2360ed051fc65da44385df649fccf645n + 1n) % 2n ** 192n;
    return (seed >> 64n) % bound;
  };
  return [40, 49, 50, 52, 57, 62, 64, 97].map((base) => {
    const at = (what) => BigInt(cases.find((it) => it.base === base && it.what === what).start);
    return plainScan(
      base,
      at("range start") + below(at("range end") - at("range start")),
      1n + below(70_000n),
    );
  });
}

for (const [name, backend, open] of PATHS) {
  test(`${name} gives the known answers for nice numbers`, async (t) => {
    await using server = await serve();
    await using opened = await open(server.url);
    const { page } = opened;
    const isSoftware = await hasSoftwareGpu(page);
    const all = [...cases, ...randomCases()];
    const isInSpread = ({ base, what = "random" }) =>
      SOFTWARE_SPREAD.includes(base) && /whole|near miss|cube|random/.test(what);
    const chosen = backend === "webgpu" && isSoftware ? all.filter(isInSpread) : all;
    t.diagnostic(`${chosen.length} of ${all.length} cases`);
    assert.deepEqual(
      SOFTWARE_SPREAD.filter((base) => !chosen.some((it) => it.base === base)),
      [],
    );

    for (const { base, start, size, bins, near_misses } of chosen) {
      const options = { workload: "nice", base, start, size, backend, threads: 2, allowSoftware: true };
      assert.deepEqual(
        await page.evaluate((options) => lendwatt.scan(options), options),
        { backend, bins, numbers: near_misses.map(([number, num_uniques]) => ({ number, num_uniques })) },
        `${size} numbers from ${start} in base ${base}`,
      );
    }
  });
}

const quantus = JSON.parse(readFileSync("tests/vectors/quantus.json", "utf8")).cases;

for (const [name, backend, open] of PATHS) {
  test(`${name} gives the known answers for Quantus`, async (t) => {
    await using server = await serve();
    await using opened = await open(server.url);
    const { page } = opened;
    const isSlow = backend === "webgpu" && (await hasSoftwareGpu(page));
    const chosen = isSlow ? quantus.filter(({ what }) => what === "crosses 2^256").slice(0, 1) : quantus;
    t.diagnostic(`${chosen.length} of ${quantus.length} cases`);
    assert.ok(chosen.some(({ hit_offsets }) => hit_offsets.length > 0));

    for (const { what, header, nonce, count, difficulty, hit_offsets } of chosen) {
      const options = { workload: "quantus", header, nonce, count, difficulty, backend, allowSoftware: true };
      const hit = (offset) => (BigInt(`0x${nonce}`) + BigInt(offset)).toString(16).padStart(128, "0");
      const found = await page.evaluate((options) => lendwatt.scan(options), options);
      assert.deepEqual(found, { backend, hits: hit_offsets.map(hit) }, what);
    }
  });
}

/** 69 is the only nice number known. The engine's own checks, which lower the bar, hold the kernels to more. */
for (const [name, backend, open] of PATHS) {
  test(`${name} passes the nice-only search's checks`, async () => {
    await using server = await serve();
    await using opened = await open(server.url);
    const { page } = opened;
    const call = (name, options) =>
      page.evaluate(
        ([name, options]) => lendwatt[name](options),
        [name, { ...options, backend, allowSoftware: true }],
      );

    for (const [base, start, size, numbers] of [
      [10, 47, 53, [{ number: "69", num_uniques: 10 }]],
      [10, 69, 1, [{ number: "69", num_uniques: 10 }]],
      [10, 47, 22, []],
      [10, 70, 30, []],
      [40, "5007828088304", "2e7", []],
    ]) {
      const found = await call("scan", { workload: "nice", mode: "niceonly", base, start, size });
      assert.deepEqual(found, { backend, numbers }, `${size} numbers from ${start} in base ${base}`);
    }
    const measured = await call("bench", { workload: "nice-only", seconds: 0.1 });
    assert.equal(measured.backend, backend);
    assert.match(measured.kernel, backend === "cpu" ? /^simd-wasm128$/ : /^u32-join/);
  });
}

for (const [name, backend, open] of PATHS) {
  test(`${name} gives the right mid-out counts`, async (t) => {
    await using server = await serve();
    await using opened = await open(server.url);
    const { page } = opened;
    const device = { base: 40, backend, allowSoftware: true };
    if (backend === "webgpu" && (await hasSoftwareGpu(page))) {
      t.diagnostic(
        "A slice takes a software GPU minutes, so it gives only the known answers and a few pieces",
      );
      const options = { workload: "nice-midout", seconds: 0.1, ...device };
      const measured = await page.evaluate((options) => lendwatt.bench(options), options);
      assert.equal(measured.backend, "webgpu");
      assert.match(measured.kernel, /^u32-(bytes|nibbles)/);
      return;
    }
    const options = { workload: "nice", mode: "midout", slice: 777, ...device };
    const found = await page.evaluate((options) => lendwatt.scan(options), options);
    assert.deepEqual(found, {
      backend,
      shape: "3,6",
      survivors: 725157,
      checked: 33336,
      checksum: 1818593801,
      numbers: [],
    });
  });
}

test("a join that finds other numbers than the reference does is caught", async () => {
  await using server = await serve();
  await using browser = await launch({ webGpu: true });
  // After the counts, the last word that is not zero belongs to a find or to a checksum.
  const spoil = `const read = GPUBuffer.prototype.getMappedRange;
    GPUBuffer.prototype.getMappedRange = function (...range) {
      const words = new Uint32Array(read.apply(this, range));
      words[words.findLastIndex(Boolean)] ^= 1;
      return words.buffer;
    };`;
  const page = await openPage(browser, server.url, spoil);
  const options = { workload: "nice-only", seconds: 0.1, backend: "webgpu", allowSoftware: true };
  await assert.rejects(
    page.evaluate((options) => lendwatt.bench(options), options),
    /failed its self-test/,
  );
});
