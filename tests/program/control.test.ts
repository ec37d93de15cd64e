/** Seeing and commanding a run from another terminal, or from its own. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PROGRAM } from "../browser/harness";
import { ON_ONE_THREAD, Run, User } from "../browser/program";

test("with nothing running, the four commands exit with 1", async () => {
  await using user = new User();
  for (const command of ["status", "pause", "resume", "stop"]) {
    const { code, log } = await user.run(command);
    assert.deepEqual([code, /nothing is running/.test(log)], [1, true], command);
  }
});

test("status, pause, resume and stop reach every run of a folder", async () => {
  await using user = new User();
  const runs = [
    user.start("nice", "--repeat", "-u", "Ada", ...ON_ONE_THREAD),
    user.start("quantus", "--practice", ...ON_ONE_THREAD),
  ];
  const untilBoth = async (state) => [
    await user.untilStatus((it) => it.workload === "nice" && it.state === state && it.searched > 0),
    await user.untilStatus((it) => it.workload === "quantus" && it.state === state && it.hashes > 0),
  ];
  await untilBoth("searching");
  assert.match((await user.run("status")).output, /Credited: Ada/);
  assert.match(runs[0].log, /Ada/);

  await user.ask("pause");
  await sleep(2000);
  const paused = await untilBoth("paused");
  await sleep(1500);
  const later = await untilBoth("paused");
  assert.deepEqual([later[0].searched, later[1].hashes], [paused[0].searched, paused[1].hashes]);

  await user.ask("resume");
  await user.untilStatus((it) => it.hashes > paused[1].hashes);
  await user.ask("stop");
  for (const run of runs) assert.equal((await run.ended()).code, 0);
  const { code, output } = await user.run("status");
  assert.equal(code, 1);
  assert.match(output, /All time, nice: .*\n.*█.*\n {2}\d{4}-\d\d-\d\d /);
});

test("a killed run is not listed", async () => {
  await using user = new User();
  const run = user.start("quantus", "--practice", ...ON_ONE_THREAD);
  await user.untilStatus(Boolean);
  await run.kill("SIGKILL");
  assert.equal((await user.run("status")).code, 1);
});

test("the keys p, r and q work in a terminal", { skip: process.platform !== "linux" }, async () => {
  await using user = new User();
  const command = `${PROGRAM} quantus --practice ${ON_ONE_THREAD.join(" ")} --data ${user.data}`;
  await using terminal = new Run(["script", "--quiet", "--return", "--command", command, "/dev/null"], {
    input: "pipe",
  });
  await user.untilStatus(({ state }) => state === "searching");
  for (const [key, wanted] of [
    ["p", "paused"],
    ["R", "searching"],
  ]) {
    terminal.child.stdin.write(key);
    await user.untilStatus(({ state }) => state === wanted);
  }
  terminal.child.stdin.write("q");
  assert.equal((await terminal.ended()).code, 0);
});

test("outside its hours a run says why it waits, and an option that cannot be honoured is refused", async () => {
  await using user = new User();
  const hour = new Date().getHours();
  const run = user.start(
    "quantus",
    "--practice",
    "--json",
    `--hours=${(hour + 2) % 24}-${(hour + 3) % 24}`,
    ...ON_ONE_THREAD,
  );
  const status = await run.until(({ state }) => state === "paused");
  assert.deepEqual([status.hashes, /outside your hours/.test(status.message)], [0, true]);

  const { code, log } = await user.run("nice", "--max-temperature=80", ...ON_ONE_THREAD);
  assert.notEqual(code, 0);
  assert.match(log, /cannot be honoured/);
});
