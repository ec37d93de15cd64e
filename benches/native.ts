/** The native program on a hardware GPU: every back end's rate, and how much of it the whole loop keeps. */

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { PROGRAM, proxy, serve } from "../tests/browser/harness";
import { type Client, contribute } from "./client";
import { nativeBench, perSecond, print, printOtherBases } from "./figures";

const LATENCY_MS = 100;
const WARM_UP_MS = 7000;
const TIMED_MS = 8000;

export async function native(): Promise<void> {
  execFileSync(PROGRAM, ["bench", "--device=0"], { stdio: ["ignore", "inherit", "ignore"] });

  // The public search's fields in base 50 have this size, and a large GPU takes over a hundred a second.
  await using server = await serve("--field-size=1e9");
  await using slow = await proxy(server.url, () => sleep(LATENCY_MS));
  const nice = (...more: string[]): Client => contribute("nice", "--repeat", "--api-base", slow.url, ...more);
  const niceRate = nativeBench("nice-detailed").rate;
  print("Nice numbers, base 50", perSecond(niceRate));
  await printOtherBases((base) => nativeBench("nice-detailed", `--base=${base}`, "--seconds=1").rate);
  await measureLoop("Nice numbers", niceRate, nice());
  await measureLoop("Nice numbers at half intensity", niceRate, nice("--intensity=50"));
  await measureLoop("Quantus", nativeBench("quantus").rate, contribute("quantus", "--pool", slow.url));
}

async function measureLoop(what: string, benchmarkRate: number, started: Client): Promise<void> {
  await using client = started;
  await sleep(WARM_UP_MS);
  const before = { ...client.progress(), cpu: client.cpuSeconds(), results: client.results() };
  await sleep(TIMED_MS);
  const { searched, at } = client.progress();
  const rate = (1000 * (searched - before.searched)) / (at - before.at);
  const cores = (1000 * (client.cpuSeconds() - before.cpu)) / TIMED_MS;
  print(
    `${what}, with ${LATENCY_MS} ms of latency`,
    `${perSecond(rate)}, ${client.results() - before.results} results`,
  );
  print("  share of the benchmark's rate", `${((100 * rate) / benchmarkRate).toFixed(1)}%`);
  print("  host", `${(100 * cores).toFixed(1)}% of a core, ${client.megabytes().toFixed(0)} MB`);
}
