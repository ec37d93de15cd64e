/** What a mining rig needs: a pasted command, backups, figures, a log, a proxy and a supervisor's exit. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { hostname } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, eventually, ON_ONE_THREAD, User } from "../browser/program";
import { socksProxy } from "../browser/socks";
import { startUpstream } from "../browser/upstream";

const mine = (user, ...words) =>
  user.start("quantus", "--json", ...ON_ONE_THREAD.slice(0, -1), "--metrics-port=0", ...words);
const isShare = ({ event }) => event === "result";

test("a pasted command mines, and /status and /metrics have the screen's figures", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  const run = mine(user, "-a", "quantus", "-o", pool.address, "-u", ADDRESS, "-p", "x", "--worker", "rig1");
  const { url } = await run.until(({ event }) => event === "metrics");
  await run.until(({ effectiveRate, rate }) => effectiveRate > 0 && rate > 0);

  const status = await (await fetch(new URL("/status", url))).json();
  assert.deepEqual([status.pool, status.difficulty, status.healthy], [pool.address, 20_000, true]);
  assert.equal(status.credited, `${ADDRESS}.rig1`);
  for (const figure of ["latency", "jobAge", "uptime", "averageRate", "secondsPerShare"])
    assert.ok(status[figure] > 0, figure);
  const metrics = await (await fetch(url)).text();
  assert.match(metrics, /^lendwatt_difficulty 20000/m);
  assert.match(metrics, /^lendwatt_healthy 1/m);
});

test("the metrics answer under the rig's own names, and never under another site's", async () => {
  const always = ["127.0.0.1:9900", "[::1]:9900", "192.168.1.7", "LocalHost:9900", "rig1.example.com.:80"];
  const onTheNetwork = ["rig1:9900", "miner_1", "rig1.local:9900", "miner.default.svc.cluster.local"];
  const never = [
    "rebound.example",
    "127.0.0.1.example",
    "localhost.example",
    "rig1.plan",
    "a.rig1.example.com",
  ];
  for (const [host, answered] of [
    ["localhost", always],
    ["0.0.0.0", [...always, ...onTheNetwork]],
  ]) {
    await using user = new User();
    await using pool = await startUpstream("tcp", 20_000);
    const names = ["--metrics-host", host, "--metrics-name", "other.example, Rig1.Example.com"];
    const run = mine(user, "-o", pool.address, "-u", ADDRESS, ...names);
    const { port } = new URL((await run.until(({ event }) => event === "metrics")).url);
    await run.until(({ rate }) => rate > 0);
    for (const path of ["/status", "/metrics"])
      for (const name of [...always, ...onTheNetwork, ...never]) {
        const [reply] = await once(
          get({ host: "127.0.0.1", port, path, headers: { host: name } }),
          "response",
        );
        assert.equal(reply.resume().statusCode, answered.includes(name) ? 200 : 403, `${name} on ${host}`);
      }
  }
});

test("a node behind a pool is never said to have accepted a share", async () => {
  await using user = new User();
  await using refusing = await startUpstream("tcp", 1000);
  await using node = await startUpstream("node", 1000);
  const run = user.start(
    ...["quantus", ...ON_ONE_THREAD, "-o", refusing.address, "-u", "ada"],
    ...["-o", `quic://${node.address}#${node.pin}`, "--auth-token", node.token],
  );
  await eventually(() => run.output.includes("Solution sent"));
  assert.doesNotMatch(run.output, /accepted/);
});

test("--pool with its login forgotten says that it is taken for a relay", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  const run = mine(user, "--pool", pool.address);
  await eventually(() => run.log.includes("For a stratum pool, add -u ADDRESS"));
});

test("/health is 200 while mining or paused, and 503 with the reason while the pool is down", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  const run = mine(user, "-o", pool.address, "-u", ADDRESS, "--worker", "attic");
  const { url } = await run.until(({ event }) => event === "metrics");
  const untilHealth = async (status, reason) => {
    await eventually(async () => {
      const reply = await fetch(new URL("/health", url));
      return reason.test(await reply.text()) && reply.status === status;
    });
    return (await fetch(url)).text();
  };

  const metrics = await untilHealth(200, /./);
  assert.match(metrics, /^lendwatt_run_info\{version="[\d.]+",workload="quantus",worker="attic"\} 1$/m);
  assert.ok(!metrics.includes(ADDRESS));
  await pool[Symbol.asyncDispose]();
  assert.match(await untilHealth(503, /The pool cannot be reached/), /^lendwatt_healthy 0/m);
  await user.run("pause");
  assert.match(await untilHealth(200, /Paused/), /^lendwatt_healthy 1/m);
});

test("the metrics name the rig, whatever it mines for", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  await using node = await startUpstream("node", 20_000);
  const relay = await user.serve(...pool.options, "--payee", "example.org");
  const nameFor = async (...source) => {
    const run = mine(user, ...source);
    const { url } = await run.until(({ event }) => event === "metrics");
    await run.until(({ jobAge }) => typeof jobAge === "number");
    const metrics = await (await fetch(url)).text();
    await run.kill("SIGKILL");
    return metrics.match(/^lendwatt_run_info\{.*worker="(.*)"\} 1$/m)?.[1];
  };
  for (const source of [
    ["-o", pool.address, "-u", ADDRESS],
    node.options,
    ["--pool", relay.url],
    ["--practice"],
  ]) {
    assert.equal(await nameFor(...source, "--worker", "attic"), "attic", source[0]);
    assert.equal(await nameFor(...source), hostname(), source[0]);
  }
  // The test pool refuses the first login, so the backup is in use.
  assert.equal(
    await nameFor("-o", pool.address, "-u", "ada.attic", "-o", pool.address, "-u", `${ADDRESS}.other`),
    "attic",
  );
});

test("one list may mix a pool, a pinned pool and a QUIC pool, each with its own login", async () => {
  await using user = new User();
  await using refusing = await startUpstream("tcp", 1000);
  await using pinned = await startUpstream("tls", 1000);
  await using quic = await startUpstream("node", 1000);
  const run = mine(
    user,
    ...["-o", refusing.address, "-u", "ada"],
    ...["-o", `stratum+tls://${pinned.address}#${pinned.pin}`, "-u", ADDRESS, "-p", pinned.token],
    ...["-o", `quic://${quic.address}#${quic.pin}`, "--auth-token", quic.token],
  );
  await pinned.until("accepted");
  await pinned[Symbol.asyncDispose]();
  await quic.until("accepted");
  await run.until(({ pool }) => pool === quic.address);
});

test("a proxy carries the pool's name too, and nothing goes round one that is down", async () => {
  await using user = new User();
  await using pool = await startUpstream("tls", 1000);
  using proxy = await socksProxy({ "pool.invalid:3333": pool.address });
  await mine(
    user,
    "-o",
    `stratum+tls://pool.invalid:3333#${pool.pin}`,
    "-u",
    ADDRESS,
    "--proxy",
    proxy.url,
  ).until(isShare);
  assert.deepEqual([...new Set(proxy.asked)], ["pool.invalid:3333"]);

  const direct = mine(
    user,
    "-o",
    `stratum+tls://${pool.address}#${pool.pin}`,
    "-u",
    ADDRESS,
    "--proxy=socks5://127.0.0.1:1",
  );
  await direct.until(() => direct.log.match(/the proxy at .* failed/g)?.length > 1);
  assert.ok(!direct.events().some(({ hashes }) => hashes > 0));
});

test("the log's lines carry the time, and a full log moves aside", async () => {
  await using user = new User();
  const file = join(user.data, "rig.log");
  mkdirSync(user.data);
  writeFileSync(file, `${"-".repeat(11e6)}\n`);
  await mine(user, "--practice", "--log-file", file).until(isShare);
  await user.ask("stop");
  assert.ok(existsSync(`${file}.1`));
  for (const line of readFileSync(file, "utf8").trimEnd().split("\n"))
    assert.match(line, /^\d{4}-\d\d-\d\d.\d\d:\d\d:\d\d /);
});

test("with --require-gpu, a rig that has no GPU exits for its supervisor", {
  skip: process.platform !== "linux",
}, async () => {
  await using user = new User();
  Object.assign(user.env, { VK_DRIVER_FILES: "none", VK_ICD_FILENAMES: "none", CUDA_VISIBLE_DEVICES: "" });
  const { code, log } = await user.run("quantus", "--practice", "--require-gpu", "--no-metrics");
  assert.equal(code, 1);
  assert.match(log, /GPU|adapter/);
});
