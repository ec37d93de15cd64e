/**
 * Whether memory stays flat: `nice` and `quantus` work for one server, and all three are measured over time.
 * After `./x build`, run `node --import tsx benches/soak.ts [MINUTES] [options for both clients]`.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../tests/browser/harness";
import { contribute } from "./client";
import { print } from "./figures";
import { residentMegabytes } from "./usage";

const SAMPLES = 20;
/** Small, so that anything kept for each field adds up. */
const FIELD_SIZE = "1e7";

async function soak(minutes: number, options: string[]): Promise<void> {
  if (!(minutes > 0)) throw new Error("The first argument is how many minutes to run for.");
  await using server = await serve("--field-size", FIELD_SIZE);
  await using nice = contribute("nice", "--repeat", "--api-base", server.url, ...options);
  await using quantus = contribute("quantus", "--pool", server.url, ...options);

  const rows: Record<string, number>[] = [];
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await sleep((minutes * 60_000) / SAMPLES);
    const row = {
      nice: nice.megabytes(),
      quantus: quantus.megabytes(),
      serve: residentMegabytes(server.pid),
    };
    rows.push(row);
    print(
      `Minute ${((minutes * sample) / SAMPLES).toFixed(1)}: ${nice.results()} fields, ${quantus.results()} shares`,
      Object.entries(row)
        .map(([name, megabytes]) => `${name} ${megabytes.toFixed(1)} MB`)
        .join(", "),
    );
  }
  for (const name of ["nice", "quantus", "serve"]) {
    const [first, second] = [rows.slice(0, SAMPLES / 2), rows.slice(SAMPLES / 2)].map((half) =>
      Math.max(...half.map((row) => row[name] ?? 0)).toFixed(1),
    );
    print(`Most resident memory of ${name}, first half and second`, `${first} MB, ${second} MB`);
  }
}

const [minutes = "20", ...options] = process.argv.slice(2);
soak(Number(minutes), options).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
