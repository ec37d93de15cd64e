/** From the click to the stored row, in real Chromium. */

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  acceptedOn,
  assertStoredRowsAreRight,
  click,
  launch,
  openPage,
  proxy,
  serve,
  untilAccepted,
} from "./harness";

/** Base 50's first number, which is odd and above 2^53: a double cannot hold it. */
const FIRST = "26507984537059635";

test("one click searches on WebGPU, and nothing runs before it or after Stop", async () => {
  await using server = await serve("--field-size=100001");
  await using browser = await launch({ webGpu: true });
  const page = await openPage(browser, `${server.url}/?workload=nice&backend=webgpu&allowSoftware=1`);
  await page.fill("#username", " <i>Ünï</i> ");
  assert.ok(await page.isVisible("#local-note"));
  assert.equal(page.workers().length, 0);

  await click(page, "Start");
  await untilAccepted(page, 3);
  assert.match(await page.textContent("#kernel"), /u32-/);
  assert.equal(await page.textContent("#best-title"), "Your best find");
  const closed = page.workers()[0].waitForEvent("close");
  await click(page, "Stop");
  await closed;

  const results = await assertStoredRowsAreRight(server, 3);
  assert.equal(results.find(({ start }) => start === FIRST).username, "<i>Ünï</i>");
  assert.equal(await acceptedOn(page), results.length);
  assert.equal(await page.getAttribute("#state", "data-state"), "stopped");
});

/** Spoils each readback after the first few, keeping the first batch's sum right. */
const corruptAfter = (readbacks) => `
  const { getMappedRange } = GPUBuffer.prototype;
  let readbacks = 0;
  GPUBuffer.prototype.getMappedRange = function (...range) {
    const words = new Uint32Array(getMappedRange.apply(this, range).slice());
    if (++readbacks > ${readbacks}) for (const bins of [0, 97]) { words[bins + 31]--; words[bins + 30]++; }
    return words.buffer;
  };`;

const BROKEN_SHADER = `
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function () { return createShaderModule.call(this, { code: "?" }); };`;

const LOST_DEVICE = `
  const { createCommandEncoder } = GPUDevice.prototype;
  let batches = 0;
  GPUDevice.prototype.createCommandEncoder = function (...options) {
    if (++batches >= 8) this.destroy();
    return createCommandEncoder.apply(this, options);
  };`;

const SOFTWARE = `Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: true });`;

for (const [what, prelude, query, notice] of [
  ["no WebGPU", "delete WorkerNavigator.prototype.gpu;", "", /browser does not have it/],
  ["no adapter", "navigator.gpu.requestAdapter = async () => null;", "", /offers no adapter/],
  ["a software adapter", SOFTWARE, "", /is a software renderer/],
  ["a shader error", BROKEN_SHADER, "allowSoftware", /kernel did not compile/],
  ["a failed self-test", corruptAfter(0), "allowSoftware&backend=auto", /failed its self-test/],
  ["a GPU that turns wrong", corruptAfter(3), "allowSoftware", /the CPU got another answer/],
  ["a device that keeps being lost", LOST_DEVICE, "allowSoftware", /lost/],
]) {
  test(`with ${what}, the CPU takes over and the page says why`, async () => {
    await using server = await serve("--field-size=100001");
    await using browser = await launch({ webGpu: true });
    const page = await openPage(browser, `${server.url}/?${query}`, prelude);
    await click(page, "Start");
    await untilAccepted(page, 5);
    await page.waitForFunction(() => document.getElementById("kernel").textContent.includes("simd-wasm128"));
    assert.match(await page.textContent("#notices"), notice);
    await click(page, "Stop");
    await assertStoredRowsAreRight(server, 5);
  });
}

test("a server on another origin works, and its validation is passed once", async () => {
  await using site = await serve();
  await using server = await serve("--base=57", "--field-size=1e5");
  const paths = [];
  await using watched = await proxy(server.url, async (path) => paths.push(path));
  await using browser = await launch({ webGpu: false });
  const page = await openPage(browser, `${site.url}/?server=${watched.url}/`);
  for (const _ of ["first visit", "second visit"]) {
    await click(page, "Start");
    await untilAccepted(page, 2);
    await click(page, "Finish the work in hand");
    await page.waitForSelector("#state[data-state=stopped]");
    await page.reload();
  }
  assert.equal(paths.filter((path) => path === "/claim/validate").length, 1);
  await assertStoredRowsAreRight(server, 4);
  assert.deepEqual(await site.results(), []);
});

test("the public search is one click away, and choosing it sends nothing", async () => {
  await using server = await serve();
  await using browser = await launch({ webGpu: false });
  const page = await openPage(browser, server.url);
  const requests = [];
  await page.context().route("**", (route) => route.abort().then(() => requests.push(route.request().url())));
  await page.setViewportSize({ width: 360, height: 740 });
  await page.click("#use-public");
  assert.ok(await page.isChecked("#to-public"));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual([requests, page.workers()], [[], []]);
});

test("the page loads in a browser whose language tag is malformed", async () => {
  await using server = await serve();
  await using browser = await launch({ webGpu: false });
  const page = await browser.newPage();
  await page.addInitScript(
    `Object.defineProperty(Navigator.prototype, "language", { value: "en-US@posix" })`,
  );
  await page.goto(server.url);
  assert.ok(await page.getByRole("button", { name: "Start" }).isEnabled());
});
