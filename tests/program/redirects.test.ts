/** A pool's `client.reconnect`, alone and with TLS, a pin, a proxy and a backup. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { ADDRESS, eventually, ON_ONE_THREAD, User } from "../browser/program";
import { socksProxy } from "../browser/socks";
import { startUpstream } from "../browser/upstream";

/** The first byte of a TLS handshake. */
const HANDSHAKE = 0x16;

const mine = (user, ...words) => user.start("quantus", "--json", ...ON_ONE_THREAD, ...words);
const redirect = (pool, ...params) => pool.say({ id: null, method: "client.reconnect", params });
const portOf = ({ address }) => Number(address.split(":")[1]);

/** It hangs up on whoever speaks, and keeps what they said first. */
async function deadEnd() {
  const heard = [];
  const server = createServer((client) =>
    client
      .on("error", () => {})
      .once("data", (bytes) => {
        heard.push(bytes);
        client.destroy();
      }),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { heard, address: `127.0.0.1:${server.address().port}`, [Symbol.dispose]: () => server.close() };
}

test("a pool may send its miners to another port, and never to another host", async () => {
  await using user = new User();
  await using first = await startUpstream("tcp", 2000);
  await using second = await startUpstream("tcp", 2000);
  const run = mine(user, "-o", first.address, "-u", ADDRESS);
  await first.until("accepted");

  // Another name, though it would reach the same pool.
  redirect(first, "localhost", portOf(second), 0);
  await eventually(() => run.log.includes("no port of its own host"));
  first.newJob();
  await first.until("accepted", "2");

  redirect(first, "127.0.0.1", portOf(second), 0);
  await second.until("accepted");
  await run.until(({ pool }) => pool === second.address);

  // One that does nothing but redirect counts as lost, and the pool's own address is tried again.
  for (let turn = 0; turn < 3; turn++) {
    redirect(second);
    if (turn < 2) await second.until("login");
  }
  await first.until("login");
});

test("a redirect that fails, at once or later, leads back to the pool and not to its backup", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  await using otherPort = await startUpstream("tcp", 20_000);
  using deadPort = await deadEnd();
  using backup = await deadEnd();
  const run = mine(user, "-o", pool.address, "-o", backup.address, "-u", ADDRESS);
  await pool.until("accepted");

  redirect(pool, "", portOf(deadPort));
  await pool.until("login");
  // A pool that names its dead port at every login is still mined for.
  redirect(pool, "", portOf(deadPort));
  await eventually(() => run.log.includes(`${deadPort.address}. That has just failed`));
  pool.newJob();
  await pool.until("accepted", "2");

  redirect(pool, "", portOf(otherPort));
  await otherPort.until("accepted");
  await otherPort[Symbol.asyncDispose]();
  await pool.until("login");
  await pool.until("accepted");
  assert.deepEqual([deadPort.heard.length, backup.heard.length], [1, 0]);

  await pool[Symbol.asyncDispose]();
  await eventually(() => backup.heard.length);
});

test("a redirect keeps TLS, the pin and the proxy", async () => {
  await using user = new User();
  await using pool = await startUpstream("tls", 20_000);
  await using impostor = await startUpstream("tls", 20_000);
  using plainPort = await deadEnd();
  using proxy = await socksProxy({
    "pool.invalid:1": pool.address,
    "pool.invalid:2": pool.address,
    "pool.invalid:3": impostor.address,
    "pool.invalid:4": plainPort.address,
  });
  const run = mine(
    user,
    ...["-o", `stratum+tls://pool.invalid:1#${pool.pin}`, "-u", ADDRESS, "-p", pool.token],
    ...["-o", "backup.invalid:1", "--proxy", proxy.url],
  );
  await pool.until("accepted");
  for (const port of [2, 3, 4]) {
    redirect(pool, "pool.invalid", port);
    await pool.until("login");
    await pool.until("accepted");
  }

  assert.deepEqual(
    proxy.asked,
    [1, 2, 3, 1, 4, 1].map((port) => `pool.invalid:${port}`),
  );
  assert.equal(plainPort.heard[0][0], HANDSHAKE);
  await eventually(() => /pool.invalid:3, which the pool asked for: .* not the pinned one/.test(run.log));
  assert.match(run.log, /Logged in to the pool at pool.invalid:2/);
});
