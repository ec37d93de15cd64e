/** How many fields a second the server hands out and takes back, each on disk before it is acknowledged. */

import { execFileSync } from "node:child_process";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { PROGRAM, serve } from "../tests/browser/harness";
import { median, print } from "./figures";

const CROWDS = [1, 32];
const SECONDS = 10;
const BASE = 50;
const FIRST = "26507984537059635";
const FIELD_SIZE = 1e9;
const SCANNED = 1e4;

/** The counts of a few numbers, scaled up. They fit every nearby field well enough to pass the server's sample. */
function distribution(): object[] {
  const scan = `scan nice --json --backend cpu --base ${BASE} --start ${FIRST} --size ${SCANNED}`;
  const { bins } = JSON.parse(String(execFileSync(PROGRAM, scan.split(" "))));
  return bins.map((count: number, bin: number) => ({
    num_uniques: bin + 1,
    count: (count * FIELD_SIZE) / SCANNED,
  }));
}

export async function server(): Promise<void> {
  for (const clients of CROWDS) await measure(clients);
}

async function measure(clients: number): Promise<void> {
  await using served = await serve(
    `--base=${BASE}`,
    `--field-size=${FIELD_SIZE}`,
    "--max-request-rate=1e6",
    "--no-spare-thread",
  );
  const counts = distribution();
  const agent = new Agent({ keepAlive: true });
  const call = (path: string, body?: object): Promise<string> =>
    new Promise((resolve, reject) => {
      const sending = request(served.url + path, { method: body ? "POST" : "GET", agent }, (response) => {
        if (response.statusCode === 200) resolve(text(response));
        else reject(new Error(`${path} got status ${response.statusCode}`));
      });
      sending.on("error", reject).end(JSON.stringify(body));
    });

  const began = performance.now();
  const milliseconds: number[] = [];
  async function contribute(_: unknown, client: number): Promise<void> {
    for (let now = performance.now(); now - began < SECONDS * 1000; now = performance.now()) {
      await call("/submit", {
        claim_id: JSON.parse(await call("/claim/detailed")).claim_id,
        username: `client ${client}`,
        client_version: "benchmark",
        unique_distribution: counts,
        nice_numbers: [],
      });
      milliseconds.push(performance.now() - now);
    }
  }
  await Promise.all(Array.from({ length: clients }, contribute));
  const rate = (milliseconds.length * 1000) / (performance.now() - began);
  agent.destroy();
  print(
    `Claim-and-submit pairs, ${clients} at a time`,
    `${Math.round(rate)}/s (median ${median(milliseconds).toFixed(1)} ms each)`,
  );
}
