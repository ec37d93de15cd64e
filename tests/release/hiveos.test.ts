/** The HiveOS archive, with its scripts called as Hive calls them. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, eventually, ON_ONE_THREAD, Run, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const skip = (process.platform !== "linux" || process.arch !== "x64") && "HiveOS is Linux on x86-64";

function install(user) {
  execFileSync("tar", ["-xzf", `release/lendwatt-${version}_hiveos.tar.gz`, "-C", user.home]);
  const folder = join(user.home, "lendwatt");
  appendFileSync(join(folder, "h-manifest.conf"), `CUSTOM_LOG_BASENAME=${user.home}/log/lendwatt\n`);
  const sourced = (script, env = {}) =>
    execFileSync("bash", ["-c", script, "bash", folder], {
      env: { ...process.env, ...env },
      encoding: "utf8",
    });
  return {
    folder,
    configure: (sheet) => sourced('. "$1/h-manifest.conf"; . "$1/h-config.sh"', sheet),
    stats: () => sourced('. "$1/h-stats.sh"; echo "[$khs, $stats]"'),
  };
}

/** In a process group of its own, as in Hive's screen. Disposing of it ends the whole group. */
function startGroup(user, words) {
  const run = new Run(words, { cwd: user.home, env: user.env, detached: true });
  const signalAll = (signal) => process.kill(-run.child.pid, signal);
  return {
    run,
    signalAll,
    async [Symbol.asyncDispose]() {
      if (!run.hasEnded) signalAll("SIGKILL");
      await run[Symbol.asyncDispose]();
    },
  };
}

test("a flight sheet stays text, and leads to real statistics", { skip }, async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  const { folder, configure, stats } = install(user);
  const trap = join(user.home, "trap");
  assert.deepEqual(JSON.parse(stats()), [0, null]);

  const worker = `$(touch ${trap});'"`;
  configure({
    CUSTOM_URL: `127.0.0.1:1\nstratum+tcp://${pool.address}`,
    CUSTOM_TEMPLATE: `${ADDRESS}.${worker}`.replace(user.home, "~"),
    CUSTOM_PASS: pool.token,
    CUSTOM_USER_CONFIG: `--backend cpu -t 1\r\n--priority "normal" --no-metrics --pause-on-battery=false --worker '\`touch trap\`'`,
  });
  await using group = startGroup(user, [join(folder, "h-run.sh")]);
  const miner = group.run;
  const [khs, shown] = await eventually(
    () => [JSON.parse(stats())].find(([khs, shown]) => khs > 0 && shown.ar[0] > 0),
    () => miner.log,
  );
  assert.deepEqual([shown.hs.length, shown.hs_units, shown.ver, shown.total_khs], [1, "khs", version, khs]);
  assert.ok(!existsSync(trap));
  const processes = execFileSync("ps", ["-ww", "-o", "args", "--ppid", `${miner.child.pid}`], {
    encoding: "utf8",
  });
  assert.ok(processes.includes("quantus") && !processes.includes(pool.token));
  assert.ok(miner.log.includes("$(touch ~/trap);'\""), miner.log);
  assert.match(readFileSync(join(user.home, "log/lendwatt.log"), "utf8"), /Share accepted/);

  await miner.kill("SIGTERM");
  assert.deepEqual([miner.child.exitCode, JSON.parse(stats())], [0, [0, null]]);
});

test("Ctrl-C ends the miner, and the loop in which Hive restarts it", { skip }, async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  const { folder, configure, stats } = install(user);
  configure({
    CUSTOM_URL: `stratum+tcp://${pool.address}`,
    CUSTOM_TEMPLATE: ADDRESS,
    CUSTOM_PASS: pool.token,
    CUSTOM_USER_CONFIG: ON_ONE_THREAD.join(" "),
  });
  await using hive = startGroup(user, ["bash", "-c", '"$0/h-run.sh"; echo "It would start again."', folder]);
  await eventually(() => JSON.parse(stats())[0] > 0);
  hive.signalAll("SIGINT");
  const { output, log } = await hive.run.ended();
  assert.doesNotMatch(output, /start again/);
  assert.match(log, /This run:/);
  assert.deepEqual(JSON.parse(stats()), [0, null]);
});
