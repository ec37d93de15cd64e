/** How long a request can wait while the server voids a million results, upgrades their verdicts, and takes a ban. */

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, User } from "../tests/browser/program";
import { median, print } from "./figures";

const RESULTS = Number(process.env.RESULTS ?? 1e6);
/** How long the requests are timed for, unless the work is done sooner. */
const SECONDS = Number(process.env.TIME_LIMIT ?? 40);
const BASE = 40;
const FIRST = 1_916_284_264_916;
const FIELD_SIZE = 1000;
const WITNESSES = `json_object('definition', 2, 'count', 1000000000, 'checksum', 0)`;
const PATHS = ["/claim/detailed", "/progress", "/leaderboard?mode=niceonly", "/results"];

/**
 * Fills the database of 0.2.0's samples, so that the upgrade is timed too. One member has sent every result, each with a
 * wrong tally, and the last is to be checked.
 */
const FILL = `
  WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < ${RESULTS})
    INSERT INTO fields (id, mode, base, start, size, result_id)
    SELECT 100 + i, 'niceonly', ${BASE}, ${FIRST} + 300000000000 + (i - 1) * ${FIELD_SIZE}, ${FIELD_SIZE}, 100 + i FROM n;
  INSERT INTO claims SELECT id, id, 0, 1 FROM fields WHERE id > 100;
  INSERT INTO submissions SELECT id, id, 'eve', '', '[]', '[]', 0, id, 1, 0, ${WITNESSES}, 'searched' FROM fields WHERE id > 100;
  INSERT INTO contributors VALUES (1, ${RESULTS}, 0);
  INSERT INTO checks VALUES (100 + ${RESULTS}, 'niceonly', ${BASE}, 1, 0, 0, 0);
  INSERT INTO totals VALUES ('niceonly', 'eve', ${RESULTS}, format('%039d', ${RESULTS * FIELD_SIZE}));
  INSERT INTO base_totals SELECT mode, ${BASE}, username, fields, numbers, 0 FROM totals WHERE username = 'eve'`;

export async function penalty(): Promise<void> {
  await using organiser = new User();
  const database = join(organiser.data, "coordinator.sqlite");
  mkdirSync(organiser.data);
  copyFileSync("tests/formats/0.2.0/data/coordinator.sqlite", database);
  const script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  execFileSync("python3", ["-c", script, database, `BEGIN; ${FILL}; COMMIT`]);

  let began = performance.now();
  const seconds = (): string => `${((performance.now() - began) / 1000).toFixed(1)} s`;
  await (await organiser.serve("--no-spare-thread", "--max-open-claims=1e6")).kill("SIGTERM");
  print(`First start on ${RESULTS} results of 0.2.0, with the upgrade`, seconds());
  began = performance.now();
  const server = await organiser.serve("--no-spare-thread=false");
  print("A later start", seconds());

  await eventually(() => server.log.includes("Shown wrong: eve"));
  const credited = async (): Promise<number> => {
    const [row] = (await (await fetch(`${server.url}/leaderboard?mode=niceonly`)).json()) as {
      fields: number;
    }[];
    return row?.fields ?? 0;
  };
  began = performance.now();
  const waits: number[] = [];
  let left = RESULTS;
  const ban = sleep(5000).then(() => organiser.ask("admin", "ban", "bob"));
  while (left > 0 && performance.now() - began < SECONDS * 1000) {
    for (const path of PATHS) {
      const sent = performance.now();
      const reply = await fetch(server.url + path);
      await reply.arrayBuffer();
      if (!reply.ok) throw new Error(`${path} got status ${reply.status}`);
      waits.push(performance.now() - sent);
    }
    left = await credited();
    await sleep(200);
  }
  await ban;
  print(`Voiding ${RESULTS - left} results`, seconds());
  const longest = waits.reduce((most, wait) => Math.max(most, wait));
  print(
    `  ${waits.length} requests meanwhile`,
    `median ${median(waits).toFixed(0)} ms, longest ${longest.toFixed(0)} ms`,
  );
}
