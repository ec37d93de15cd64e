/** How fast a pool's new job reaches a crowd of waiting visitors, and what the crowd costs the relay. */

import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../tests/browser/harness";
import { startUpstream } from "../tests/browser/upstream";
import { median, print } from "./figures";
import { residentMegabytes } from "./usage";

const CROWDS = [2000, 8000];
const JOBS = 7;
const ONE_ADDRESS_FOR_ALL = ["--max-visitors=1e6", "--max-request-rate=1e6"];
/** Long enough for every poll to be waiting at the relay. */
const SETTLE_MS = 2000;

interface Assignment {
  serial: number;
  job: { round: number } | null;
}

export async function relay(): Promise<void> {
  for (const size of CROWDS) await measure(size);
}

async function measure(size: number): Promise<void> {
  await using pool = await startUpstream("tcp", 1e10);
  await using server = await serve("--payee=The benchmark", ...ONE_ADDRESS_FOR_ALL, ...pool.options);
  await pool.until("login");
  const agent = new Agent({ keepAlive: true, maxFreeSockets: size });
  const post = <Reply>(route: string, body: object): Promise<Reply> =>
    new Promise((resolve, reject) => {
      const sending = request(`${server.url}/quantus/${route}`, { method: "POST", agent }, (response) => {
        if (response.statusCode === 200) resolve(json(response) as Promise<Reply>);
        else reject(new Error(`${route} got status ${response.statusCode}`));
      });
      sending.on("error", reject).end(JSON.stringify(body));
    });

  /** Joins, and returns a function that waits for the next round. */
  async function join(): Promise<() => Promise<void>> {
    const { visitor } = await post<{ visitor: string }>("join", {});
    let last: Assignment | undefined;
    const nextRound = async (): Promise<void> => {
      const round = last?.job?.round;
      do last = await post<Assignment>("job", { visitor, after: last?.serial });
      while (!last.job || last.job.round === round);
    };
    await nextRound();
    return nextRound;
  }

  const crowd = await Promise.all(Array.from({ length: size }, join));
  const delays: number[] = [];
  let megabytes = 0;
  for (let job = 0; job < JOBS; job++) {
    const arrived = Promise.all(crowd.map((nextRound) => nextRound()));
    await Promise.race([arrived, sleep(SETTLE_MS)]);
    megabytes = Math.max(megabytes, residentMegabytes(server.pid));
    const ordered = performance.now();
    pool.newJob();
    await arrived;
    delays.push(Math.round(performance.now() - ordered));
  }
  agent.destroy();
  print(
    `A new job reaches the last of ${size} waiting visitors`,
    `${median(delays)} ms (worst of ${JOBS}: ${Math.max(...delays)} ms)`,
  );
  print("  the relay's resident memory", `${Math.round(megabytes)} MB`);
}
