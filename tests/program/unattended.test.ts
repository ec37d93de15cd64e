/** What a run does while no one watches it: a pause that ends by itself, the notify command, and lost settings. */

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startApp } from "../browser/app-rig";
import { listen, proxy, serve } from "../browser/harness";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";

const HOSTILE = "$(touch gone); `id` & <b>";

async function started(user, nice) {
  const app = await startApp(user, { nice: `intensity = 5\n${nice}` });
  await app.request("POST", "/app/start/nice");
  return app;
}

/** A command that writes down what it is given. */
function recorder(user) {
  const [script, notes] = ["my script.cjs", "notes"].map((name) => join(user.home, name));
  writeFileSync(
    script,
    `const fs = require("fs"), { LENDWATT_EVENT: event, LENDWATT_MESSAGE: message } = process.env;
    const note = { event, message, input: fs.readFileSync(0, "utf8"), words: process.argv.slice(2) };
    fs.appendFileSync(${JSON.stringify(notes)}, JSON.stringify(note) + "\\n");`,
  );
  const read = () => readFileSync(notes, { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1);
  return {
    command: `"${process.execPath}" "${script}" $HOME`,
    notes: () => read().map((line) => JSON.parse(line)),
  };
}

test("`pause --for` ends by itself in every kind of run, and a plain pause replaces it", async () => {
  await using user = new User();
  const gently = [...ON_ONE_THREAD, "--intensity=5"];
  await started(user, "");
  user.start("nice", "--repeat", ...gently);
  user.start("quantus", "--practice", ...gently);
  user.start("base", "search", "45", "--mode=detailed", "--out", join(user.home, "parts"), ...gently);
  const untilAll = (pattern) =>
    eventually(async () => {
      const { output } = await user.run("status");
      return output.match(/^\w+, process.*/gm)?.filter((line) => pattern.test(line)).length === 4;
    });
  await untilAll(/: (Searching|Mining|Practi)/);

  assert.match((await user.run("pause", "--for", "2 Hours")).output, /told to pause for 2h\./);
  await untilAll(/: Paused until \d\d:\d\d/);
  await user.ask("pause");
  await untilAll(/: Paused\.$/);
  await user.ask("pause", "--for=1s");
  await untilAll(/: (Searching|Mining|Practi)/);

  const { code, log } = await user.run("pause", "--for=20");
  assert.deepEqual([code, /with its unit, such as 90s/.test(log)], [2, true]);
  await user.ask("stop");
});

test("a timed pause outlasts the app, goes by the clock, and starts nothing that was stopped", async () => {
  await using user = new User();
  const first = await started(user, "");
  await user.ask("pause", "--for=2h");
  const { pausedUntil } = await user.untilStatus((status) => status.pausedUntil);
  await first.kill("SIGKILL");

  const second = await user.app("--no-tray");
  const kept = await user.ask("status");
  assert.deepEqual([kept.run, kept.pausedUntil], ["paused", pausedUntil]);
  await second.kill("SIGKILL");

  const file = join(user.data, "app.json");
  const record = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ ...record, paused_until: "2020-01-01T00:00:00Z" }));
  const third = await user.app("--no-tray");
  await user.untilStatus(({ state }) => state === "searching");

  await user.ask("pause", "--for=2h");
  await third.request("POST", "/run/stop");
  await user.ask("pause", "--for=1ms");
  const stopped = await user.untilStatus(({ run }) => run === "stopped");
  assert.deepEqual(
    [stopped.pausedUntil, JSON.parse(readFileSync(file, "utf8")).paused_until],
    [null, undefined],
  );
});

test("a terminal runs the notify command for a nice number and a failure, with the text as data", async () => {
  await using user = new User();
  const { command, notes } = recorder(user);
  const run = (url) => user.run("nice", "--api-base", url, "--notify-command", command, ...ON_ONE_THREAD);
  await using server = await serve("--base=10");
  assert.equal((await run(server.url)).code, 0);
  const message = "69 IS A NICE NUMBER IN BASE 10";
  assert.deepEqual(notes(), [{ event: "found", message, input: `${message}\n`, words: ["$HOME"] }]);

  await using rude = await listen((_, response) =>
    response.writeHead(403).end(JSON.stringify({ error: HOSTILE })),
  );
  assert.equal((await run(rude.url)).code, 1);
  const [, failure, ...more] = notes();
  assert.deepEqual([failure.event, failure.message.includes(HOSTILE), more], ["stopped", true, []]);
});

test("a notify command that cannot be run is refused before any work, in a terminal and in the app", async () => {
  await using user = new User();
  await using server = await serve("--base=10");
  const notExecutable = join(user.home, "notify.sh");
  writeFileSync(notExecutable, "#!/bin/sh\n");
  for (const command of ["no-such-program --loud", notExecutable]) {
    const { code, log } = await user.run("nice", "--api-base", server.url, "--notify-command", command);
    assert.equal(code, 2);
    assert.match(log, /--notify-command: .* Check its spelling/);
  }
  await started(user, `api-base = "${server.url}"\nnotify-command = "no-such-program"`);
  await eventually(async () => /Check its spelling/.test((await user.run("status")).output));
});

test("a notify command that vanishes during a run is logged, and the find is still delivered", async () => {
  await using user = new User();
  const script = join(user.home, "notify.sh");
  writeFileSync(script, "#!/bin/sh\n", { mode: 0o755 });
  await using server = await serve("--base=10");
  await using front = await proxy(server.url, async () => rmSync(script, { force: true }));
  const { code, log } = await user.run(
    "nice",
    "--api-base",
    front.url,
    "--notify-command",
    script,
    ...ON_ONE_THREAD,
  );
  assert.equal(code, 0, log);
  assert.match(log, /The notify command .*notify\.sh could not be started/);
  assert.deepEqual((await server.results())[0].numbers, [{ number: "69", num_uniques: 10 }]);
});

test("the app runs the file's notify command once, and its page can neither see nor set one", async () => {
  await using user = new User();
  const { command, notes } = recorder(user);
  await using server = await serve("--base=10");
  const app = await started(user, `api-base = "${server.url}"\nnotify-command = '${command}'`);
  await user.untilStatus(({ accepted }) => accepted > 0);
  await eventually(() => notes().length > 0);

  for (const change of [{ nice: { "notify-command": "id" } }, { Quantus: { NOTIFY_COMMAND: "id" } }]) {
    const reply = await app.request("PATCH", "/app/settings", change);
    assert.match((await reply.json()).message, /only in settings\.toml/);
  }
  assert.doesNotMatch(await (await app.request("GET", "/app/settings")).text(), /script/);

  await app.request("PATCH", "/app/settings", { nice: { "api-base": `${server.url}/wrong` } });
  await eventually(() => notes().length > 1);
  assert.deepEqual(
    notes().map(({ event }) => event),
    ["found", "stopped"],
  );
});

test("a run whose settings.toml is deleted keeps its settings and says so, until it is stopped", async () => {
  await using user = new User();
  await using server = await serve("--field-size=1e5");
  const first = await started(user, `api-base = "${server.url}"\nusername = "ann"`);
  await user.untilStatus(({ accepted }) => accepted > 0);
  const file = join(user.data, "settings.toml");
  const text = readFileSync(file);
  rmSync(file);
  const { accepted } = await user.untilStatus(({ settingsProblems }) =>
    /deleted/.test(settingsProblems[0]?.message),
  );
  assert.equal((await user.untilStatus((later) => later.accepted > accepted)).credited, "ann");
  assert.equal((await first.request("PATCH", "/app/settings", { nice: { intensity: 9 } })).status, 422);

  await first.kill("SIGKILL");
  const second = await user.app("--no-tray");
  await user.untilStatus(({ error }) => /deleted/.test(error));
  writeFileSync(file, text);
  await user.untilStatus(({ credited, state }) => credited === "ann" && state === "searching");

  rmSync(file);
  await second.request("POST", "/run/stop");
  await eventually(async () => !(await (await second.request("GET", "/app/settings")).json()).nice.username);
  await user.untilStatus(({ settingsProblems }) => settingsProblems.length === 0);
});
