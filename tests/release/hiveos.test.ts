/** The HiveOS archive, with its scripts called as Hive calls them. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ADDRESS, eventually, Run, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const skip = (process.platform !== "linux" || process.arch !== "x64") && "HiveOS is Linux on x86-64";

test("a flight sheet stays text, and leads to real statistics", { skip }, async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 20_000);
  execFileSync("tar", ["-xzf", `release/lendwatt-${version}_hiveos.tar.gz`, "-C", user.home]);
  const [folder, trap] = [join(user.home, "lendwatt"), join(user.home, "trap")];
  appendFileSync(join(folder, "h-manifest.conf"), `CUSTOM_LOG_BASENAME=${user.home}/log/lendwatt\n`);
  const sourced = (script, env = {}) =>
    execFileSync("bash", ["-c", script, "bash", folder], {
      env: { ...process.env, ...env },
      encoding: "utf8",
    });
  const stats = () => sourced('. "$1/h-stats.sh"; echo "[$khs, $stats]"');
  assert.deepEqual(JSON.parse(stats()), [0, null]);

  const worker = `$(touch ${trap});'"`;
  sourced('. "$1/h-manifest.conf"; . "$1/h-config.sh"', {
    CUSTOM_URL: `127.0.0.1:1\nstratum+tcp://${pool.address}`,
    CUSTOM_TEMPLATE: `${ADDRESS}.${worker}`.replace(user.home, "~"),
    CUSTOM_PASS: pool.token,
    CUSTOM_USER_CONFIG: `--backend cpu -t 1\r\n--priority "normal" --no-metrics --pause-on-battery=false --worker '\`touch trap\`'`,
  });
  await using miner = new Run([join(folder, "h-run.sh")], { cwd: user.home, env: user.env });
  const [khs, shown] = await eventually(
    () => [JSON.parse(stats())].find(([khs, shown]) => khs > 0 && shown.ar[0] > 0),
    () => miner.log,
  );
  assert.deepEqual([shown.hs.length, shown.hs_units, shown.ver, shown.total_khs], [1, "khs", version, khs]);
  assert.ok(!existsSync(trap));
  assert.ok(!readFileSync(`/proc/${miner.child.pid}/cmdline`, "utf8").includes(pool.token));
  assert.ok(miner.log.includes("$(touch ~/trap);'\""), miner.log);
  assert.match(readFileSync(join(user.home, "log/lendwatt.log"), "utf8"), /Share accepted/);
});
