/** How many fields a second the server hands out and takes back, each on disk before it is acknowledged. */

import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { serve } from "../tests/browser/harness";
import { median, print } from "./figures";

const CROWDS = [1, 32];
const SECONDS = 10;
const BASE = 50;
const FIELD_SIZE = 1e9;

/** A bell that is a little wider than any real field's, so that it passes the server's sample of nearly each. */
function distribution(): object[] {
  const weights = Array.from({ length: BASE }, (_, bin) =>
    bin < 45 ? Math.exp(-((bin - 29.5) ** 2) / 15) : 0,
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  const counts = weights.map((weight) => Math.floor((FIELD_SIZE * weight) / total));
  const rest = FIELD_SIZE - counts.reduce((sum, count) => sum + count);
  return counts.map((count, bin) => ({ num_uniques: bin + 1, count: count + (bin === 30 ? rest : 0) }));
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
  let refused = 0;
  const call = (path: string, body?: object): Promise<string> =>
    new Promise((resolve, reject) => {
      const sending = request(served.url + path, { method: body ? "POST" : "GET", agent }, (response) => {
        refused += Number(response.statusCode === 422);
        if (response.statusCode === 200 || response.statusCode === 422) resolve(text(response));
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
  const rate = ((milliseconds.length - refused) * 1000) / (performance.now() - began);
  agent.destroy();
  print(
    `Claim-and-submit pairs, ${clients} at a time`,
    `${Math.round(rate)}/s (median ${median(milliseconds).toFixed(1)} ms each)`,
  );
}
