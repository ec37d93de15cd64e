/** From the click, through the relay, to work that a node or a pool verifies. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { click, launch, openPage, proxy, serve } from "./harness";
import { startUpstream } from "./upstream";

const PAYEE = "The <b>Ünï</b> chess club";

for (const [kind, name] of [
  ["node", "a node over QUIC"],
  ["tls", "a stratum pool"],
]) {
  test(`one click mines for ${name}, whose token the browser never sees`, { timeout: 180_000 }, async () => {
    await using upstream = await startUpstream(kind, 100_000);
    await using relay = await serve(`--payee=${PAYEE}`, ...upstream.options);
    // The browser's own events can miss a worker's requests, and a proxy cannot.
    const replies = new Map();
    await using server = await proxy(
      relay.url,
      async () => {},
      (path, reply) => replies.set(path, (replies.get(path) ?? "") + reply),
    );
    await using browser = await launch({ webGpu: false });
    const page = await openPage(browser, `${server.url}/?workload=quantus&backend=cpu`);

    await page.locator("#terms", { hasText: PAYEE }).waitFor();
    assert.match(await page.textContent("#terms"), /mining/i);
    assert.ok(!replies.has("/quantus/join"));

    await click(page, "Start");
    await page.waitForFunction(() => Number(document.getElementById("shares-accepted").textContent) > 0);
    await upstream.until("accepted");
    await click(page, "Stop");

    assert.match(replies.get("/quantus/shares"), /accepted|forwarded/);
    for (const [path, reply] of replies) assert.ok(!reply.includes(upstream.token), path);
  });
}

test("practice jobs are labelled as such, and are mined on WebGPU", { timeout: 300_000 }, async () => {
  await using relay = await serve();
  await using browser = await launch({ webGpu: true });
  const page = await openPage(browser, `${relay.url}/?workload=quantus&backend=webgpu&allowSoftware`);
  assert.match(await page.textContent("#terms[data-state=shown]"), /practice/i);
  assert.equal(page.workers().length, 0);

  await click(page, "Start");
  await page.waitForFunction(() => Number(document.getElementById("shares-accepted").textContent) > 0);
  assert.match(await page.textContent("#kernel"), /u32-/);
  assert.match(await page.textContent("#message"), /practice jobs, which pay no one/);
  assert.equal(await page.textContent("#shares-rejected"), "0");
});
