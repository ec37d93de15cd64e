/** settings.toml, as people edit and save it. */

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { serve } from "../browser/harness";
import { ADDRESS, ON_ONE_THREAD, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";

function save(user, contents) {
  mkdirSync(user.data, { recursive: true });
  writeFileSync(join(user.data, "settings.toml"), contents);
}

const saved = (user) => readFileSync(join(user.data, "settings.toml"), "utf8");

test("it reads the same however it is saved, and a flag beats a variable, which beats it", async () => {
  await using user = new User();
  await using server = await serve("--field-size=1e3");
  const text = `# Mine\n[nice]\nusername = "Zoë" # me\napi-base = "${server.url}"\n`;
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const typed = text.replace("[nice]", "[ Nice ]").replace("api-base", "  API_BASE").trimEnd();
  for (const contents of [text, windows, Buffer.from(windows, "utf16le"), typed]) {
    save(user, contents);
    assert.equal((await user.run("nice", ...ON_ONE_THREAD)).code, 0);
  }
  user.env.NICE_USERNAME = "variable";
  await user.run("nice", ...ON_ONE_THREAD);
  await user.run("nice", "-u", "flag", ...ON_ONE_THREAD);
  const names = (await server.results()).map(({ username }) => username);
  assert.deepEqual(names, ["Zoë", "Zoë", "Zoë", "Zoë", "variable", "flag"]);
});

test("a fault names its line, quotes no secret, and leaves the file as it was", async () => {
  await using user = new User();
  for (const [text, cause] of [
    ["[nice]\n\nusrname = 'ada'", /line 3: usrname is not an option/],
    ["[quantus]\nintensity = 0", /line 2: .*from 1 to 100/],
    ["[mining]", /line 1: the heading \[mining\] is not/],
    ["[quantus]\npassword = SECRET", /line 2/],
    ["#".repeat(70_000), /over 65536 bytes/],
  ]) {
    save(user, text);
    const { code, log } = await user.run("nice");
    assert.deepEqual([code, log.includes("SECRET"), saved(user)], [2, false, text]);
    assert.match(log, cause);
  }
});

test("each pool in a list has its own login, and a pool on the command line gets none of the file's secrets", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 1000);
  await using other = await startUpstream("tcp", 1000);
  save(
    user,
    `[quantus]\nurl = ["127.0.0.1:1", "${pool.address}"]\nuser = ["ada", "${ADDRESS}"]\npassword = ["one", "${pool.token}"]`,
  );
  await user.start("quantus", "--json", ...ON_ONE_THREAD).until(({ event }) => event === "result");

  // This pool takes the usual "x", and would refuse either of those passwords.
  await user
    .start("quantus", "--json", "-o", other.address, "-u", ADDRESS, ...ON_ONE_THREAD)
    .until(({ event }) => event === "result");
});

test("the app's changes keep the comments, and a bad one changes nothing", async () => {
  await using user = new User();
  save(user, "# Top\r\n[nice]\r\n# Who\r\nusername = 'ada' # me\r\n# Gentle\r\nintensity = 50\r\n");
  const app = await user.app("--no-tray");
  const change = (changes) => app.request("PATCH", "/app/settings", changes);
  assert.equal(
    (await change({ nice: { username: 'a"\\b', intensity: null }, quantus: { hours: "22-7" } })).status,
    200,
  );
  const text = saved(user);
  for (const comment of ["# Top", "# Who", "# me", "# Gentle"])
    assert.ok(text.includes(`${comment}\r\n`), text);
  assert.deepEqual(await (await app.request("GET", "/app/settings")).json(), {
    nice: { username: 'a"\\b' },
    quantus: { hours: "22-7", sources: [] },
    serve: { sources: [] },
  });
  assert.equal((await change({ nice: { intensity: 101 } })).status, 422);
  assert.equal(saved(user), text);
});
