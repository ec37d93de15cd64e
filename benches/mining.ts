/** A GPU mining for a pool on loopback: the rate that its valid shares stand for, and how soon it takes up a job. */

import { setTimeout as sleep } from "node:timers/promises";
import { startUpstream } from "../tests/browser/upstream";
import { contribute } from "./client";
import { median, perSecond, print } from "./figures";

/** A large GPU finds some shares in every batch. */
const DIFFICULTY = 500_000;
const WARM_UP_MS = 3000;
const TIMED_MS = 10_000;
const JOBS = 30;

export async function mining(): Promise<void> {
  await using pool = await startUpstream("tcp", DIFFICULTY);
  await using _miner = contribute("quantus", "--device=0", ...pool.options);

  // Each wait takes the events that have come, so the clock is read only while keeping up with them.
  const sharesIn = async (ms: number): Promise<number> => {
    let shares = 0;
    for (const end = performance.now() + ms; performance.now() < end; shares++) await pool.until("accepted");
    return shares;
  };
  await pool.until("accepted");
  await sharesIn(WARM_UP_MS);
  const shares = await sharesIn(TIMED_MS);
  const rate = (1000 * shares * DIFFICULTY) / TIMED_MS;
  const error = (100 / Math.sqrt(shares)).toFixed(1);
  print(`Quantus, by ${shares} valid shares`, `${perSecond(rate)}, give or take ${error}%`);

  const delays = [];
  for (let job = 2; job < 2 + JOBS; job++) {
    const began = performance.now();
    pool.newJob();
    await pool.until("accepted", String(job));
    delays.push(performance.now() - began);
    await sleep(50 + job);
  }
  const [usual, worst] = [median(delays), Math.max(...delays)].map((ms) => ms.toFixed(0));
  print("  from a new job to its first accepted share", `${usual} ms, at worst ${worst}`);
}
