/** What the desktop app costs: paused with no page open, and running beside plain `lendwatt nice`. */

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../tests/browser/harness";
import { User } from "../tests/browser/program";
import { perSecond, print } from "./figures";
import { cpuSeconds, residentMegabytes } from "./usage";

const PAUSED_MS = 15_000;
const SETTLING_MS = 10_000;
const WARM_UP_MS = 5000;
const SAMPLES = 5;

/** The mean of the rates that it reports, each of which is by the wall clock. */
async function rateOf(user: User): Promise<number> {
  await user.untilStatus(({ rate }) => rate > 0);
  await sleep(WARM_UP_MS);
  let sum = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(1000);
    sum += (await user.ask("status")).rate;
  }
  return sum / SAMPLES;
}

export async function app(): Promise<void> {
  await using server = await serve("--field-size=1e10");
  await using user = new User();
  user.start("nice", "--repeat", "--api-base", server.url);
  const plain = await rateOf(user);
  await user.ask("stop");

  const app = await user.app();
  await app.request("PATCH", "/app/settings", { nice: { "api-base": server.url, mode: "detailed" } });
  await app.request("POST", "/app/start/nice");
  const rate = await rateOf(user);
  print("The app, running", `${perSecond(rate)}, ${((100 * rate) / plain).toFixed(1)}% of lendwatt nice`);

  // This script is such a program.
  await app.request("PATCH", "/app/settings", { nice: { "pause-while-running": "node" } });
  await printCostOfPause("  paused by a rule", app.child.pid);
  await user.ask("pause");
  await printCostOfPause("  paused", app.child.pid);
}

async function printCostOfPause(label: string, app?: number): Promise<void> {
  await sleep(SETTLING_MS);
  const family = [app, ...children(app)];
  const total = (measure: (pid?: number) => number): number =>
    family.reduce<number>((sum, pid) => sum + measure(pid), 0);
  const before = total(cpuSeconds);
  await sleep(PAUSED_MS);
  const share = (1e5 * (total(cpuSeconds) - before)) / PAUSED_MS;
  print(label, `${share.toFixed(2)}% of a core, ${total(residentMegabytes).toFixed(1)} MB`);
}

function children(parent?: number): number[] {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/ +/).map(Number))
    .flatMap(([pid = 0, ppid]) => (ppid === parent ? [pid] : []));
}
