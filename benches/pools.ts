/**
 * A miner against two pools that in turn drop, stall, refuse and change their difficulty.
 * After `./x bench`, run `node --import tsx benches/pools.ts [MINUTES] [options for the miner]`.
 */

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { ADDRESS, User } from "../tests/browser/program";
import { startUpstream, type Upstream } from "../tests/browser/upstream";
import { print } from "./figures";
import { residentMegabytes } from "./usage";

const FAULTS = ["drop", "stall", "refuse"] as const;
const [FAULT_MS, CALM_MS, JOB_MS, TICK_MS] = [100_000, 40_000, 12_000, 100];
const DIFFICULTY = 50_000;

interface Pool {
  upstream: Upstream;
  address: string;
  fault: (typeof FAULTS)[number] | null;
}

/** Those that are logged in, with the one that last sent a share first. */
let connections: { pool: Pool; socket: Socket }[] = [];
/** The answers to shares that have reached the miner. */
const answers = { accepted: 0, refused: 0 };

function relay(pool: Pool, socket: Socket): void {
  const connection = { pool, socket };
  const others = (): typeof connections => connections.filter((it) => it !== connection);
  const far = connect(Number(pool.upstream.address.split(":")[1]), "127.0.0.1");
  const shares = new Set<number>();
  const close = (): void => {
    connections = others();
    for (const end of [socket, far]) end.destroy();
  };
  for (const end of [socket, far]) end.on("error", close).on("close", close);
  if (pool.fault === "drop") close();
  else connections.push(connection);

  createInterface(socket)
    .on("error", close)
    .on("line", (line: string): void => {
      const { id, method } = JSON.parse(line);
      if (method === "submit") {
        shares.add(id);
        connections = [connection, ...others()];
      }
      if (pool.fault !== "stall") far.write(`${line}\n`);
    });
  createInterface(far)
    .on("error", close)
    .on("line", (line: string): void => {
      if (pool.fault === "stall") return;
      const reply = JSON.parse(line);
      if (shares.delete(reply.id)) {
        if (pool.fault === "refuse")
          Object.assign(reply, { result: null, error: { code: -1, message: "Low difficulty share" } });
        answers[reply.error ? "refused" : "accepted"]++;
      }
      socket.write(`${JSON.stringify(reply)}\n`);
    });
}

async function startPool(): Promise<Pool> {
  const server = createServer((socket) => relay(pool, socket))
    .listen(0, "127.0.0.1")
    .unref();
  await once(server, "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const pool: Pool = { upstream: await startUpstream("tcp", DIFFICULTY), address, fault: null };
  setInterval(
    () => pool.upstream.newJob(Math.round(DIFFICULTY * 2 ** (4 * Math.random() - 2))),
    JOB_MS,
  ).unref();
  return pool;
}

async function soak(minutes: number, options: string[]): Promise<void> {
  const pools = [await startPool(), await startPool()];
  await using user = new User();
  const miner = user.start(
    "quantus",
    "--no-metrics",
    ...pools.flatMap(({ address }) => ["-o", address]),
    "-u",
    ADDRESS,
    ...options,
  );
  await user.untilStatus(({ rate }) => rate > 0);

  const ticks = { paid: 0, detecting: 0, unpaid: 0 };
  setInterval(
    () => ticks[connections[0] ? (connections[0].pool.fault ? "detecting" : "paid") : "unpaid"]++,
    TICK_MS,
  ).unref();
  const megabytes: number[] = [];
  for (let turn = 0; turn * (FAULT_MS + CALM_MS) < minutes * 60_000; turn++) {
    const pool = connections[0]?.pool ?? (pools[0] as Pool);
    pool.fault = FAULTS[turn % FAULTS.length] ?? null;
    if (pool.fault === "drop") for (const it of connections) if (it.pool === pool) it.socket.destroy();
    await sleep(FAULT_MS);
    print(`After a pool's ${pool.fault}`, JSON.stringify(ticks));
    pool.fault = null;
    await sleep(CALM_MS);
    megabytes.push(residentMegabytes(miner.child.pid));
  }

  const share = (count: number): string =>
    `${((100 * count) / (ticks.paid + ticks.detecting + ticks.unpaid)).toFixed(2)}%`;
  print("Time with no pool, and time finding a fault", `${share(ticks.unpaid)}, ${share(ticks.detecting)}`);
  await user.ask("pause");
  await sleep(3000);
  const { shares } = await user.ask("status");
  print("Shares accepted, by the miner and by the pools", `${shares.accepted}, ${answers.accepted}`);
  print("Shares refused or stale, likewise", `${shares.rejected} + ${shares.stale}, ${answers.refused}`);
  print("Resident memory after each fault, in MB", megabytes.map((it) => it.toFixed(1)).join(" "));
  for (const { upstream } of pools) await upstream[Symbol.asyncDispose]();
}

const [minutes = "30", ...options] = process.argv.slice(2);
soak(Number(minutes), options).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
