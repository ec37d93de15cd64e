/** The job array script, on a Slurm of one node that listens on loopback. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { PROGRAM } from "../browser/harness";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";
import { Daemons, freePorts } from "./daemons";

async function startSlurm(folder, daemons) {
  const [controller, node] = await freePorts(2);
  const host = hostname().split(".")[0];
  const socket = join(folder, "munge.sock");
  for (const name of ["state", "spool"]) mkdirSync(join(folder, name));
  writeFileSync(join(folder, "munge.key"), randomBytes(128), { mode: 0o600 });
  writeFileSync(
    join(folder, "slurm.conf"),
    `ClusterName=test
SlurmctldHost=${host}(127.0.0.1)
SlurmctldPort=${controller}
SlurmdPort=${node}
SlurmUser=root
AuthInfo=socket=${socket},cred_expire=10
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=2
SlurmdParameters=config_overrides
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
NodeName=${host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
`,
  );
  const env = { ...process.env, SLURM_CONF: join(folder, "slurm.conf") };
  const start = (...words) => daemons.start(words, { env });
  const own = (name) => `--${name}-file=${folder}/munge.${name}`;
  start("munged", "--force", "--foreground", `--socket=${socket}`, own("key"), own("pid"), own("seed"));
  await eventually(() => existsSync(socket));
  start("slurmctld", "-D");
  start("slurmd", "-D");
  const ask = (words, more = {}) =>
    execFileSync(words[0], words.slice(1), {
      env: { ...env, ...more },
      cwd: folder,
      encoding: "utf8",
    }).trim();
  await eventually(
    () => ask(["sinfo", "--noheader", "--format=%t"]) === "idle",
    () => daemons.logs(),
  );
  // Tasks would outlive their daemons.
  const cancelAll = async () => {
    ask(["scancel", "--partition=all"]);
    await eventually(() => ask(["squeue", "--noheader"]) === "");
  };
  return Object.assign(ask, { [Symbol.asyncDispose]: cancelAll });
}

test("a job array settles a base, though one task is killed and one meets its time limit", async () => {
  await using user = new User();
  await using daemons = new Daemons();
  await using slurm = await startSlurm(user.home, daemons);
  const parts = join(user.home, "parts");

  // The first try of tasks 2 and 3 is too slow to end by itself.
  const program = join(user.home, "lendwatt");
  writeFileSync(
    program,
    `#!/bin/sh
intensity=100
[ $SLURM_ARRAY_TASK_ID = 1 ] || ! mkdir "${user.home}/tried-$SLURM_ARRAY_TASK_ID" 2>/dev/null || intensity=1
echo $$ >"${user.home}/pid-$SLURM_ARRAY_TASK_ID"
exec "${resolve(PROGRAM)}" "$@" --intensity=$intensity --data="${user.data}"
`,
  );
  chmodSync(program, 0o755);
  const search = ["34", "--mode=detailed", `--out=${parts}`, ...ON_ONE_THREAD];
  const limits = ["--time=1", "--signal=B:USR1@40"];
  const script = resolve("docs/cluster/slurm.sh");
  const job = slurm(["sbatch", "--parsable", "--array=1-3", ...limits, script, ...search], {
    LENDWATT: program,
  });

  const second = join(parts, "base-34-detailed-part-2-of-3.txt");
  await eventually(() => existsSync(second) && /^\d/m.test(readFileSync(second, "utf8")));
  process.kill(Number(readFileSync(join(user.home, "pid-2"), "utf8")), "SIGKILL");

  const logs = () =>
    readdirSync(user.home)
      .filter((name) => name.endsWith(".out"))
      .map((name) => readFileSync(join(user.home, name), "utf8"));
  await eventually(
    () => logs().join("").includes("Part 3/3 of base 34 is not done"),
    () => logs().join("\n"),
  );
  await eventually(
    () => slurm(["squeue", "--noheader"]) === "",
    () => slurm(["squeue"]) + logs().join("\n"),
  );
  for (const task of [1, 2, 3])
    assert.match(slurm(["scontrol", "show", "job", `${job}_${task}`]), /JobState=COMPLETED/);
  assert.match(slurm(["scontrol", "show", "job", `${job}_3`]), /Restarts=[1-9]/);

  const [report] = await user.ask("base", "report", parts);
  assert.equal(report.complete, true);
  assert.equal(report.searched_twice, "0");
  assert.equal(String(report.bins.map(BigInt).reduce((sum, count) => sum + count)), report.size);
  assert.equal((await user.run("base", "verify", parts, "--sample=10")).code, 0);
});
