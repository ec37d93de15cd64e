/** A group finishes a base, and its organiser looks after it. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { proxy } from "../browser/harness";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";

const get = async (url) => (await fetch(url)).json();

/** A member with a made-up client. `spoil` may change the right counts. */
function member(user, url, username, spoil = () => {}) {
  let contributor = "";
  const claim = async () => {
    const field = await get(`${url}/claim/detailed${contributor ? `?contributor=${contributor}` : ""}`);
    contributor = field.contributor ?? contributor;
    return field;
  };
  const search = async (field = undefined) => {
    const { claim_id, base, range_start, range_size } = field ?? (await claim());
    const { bins, numbers } = await user.ask(
      "scan",
      "nice",
      "--backend=cpu",
      `--base=${base}`,
      `--start=${range_start}`,
      `--size=${range_size}`,
    );
    spoil(bins);
    const body = JSON.stringify({
      claim_id,
      contributor,
      username,
      client_version: "test",
      unique_distribution: bins.map((count, bin) => ({ num_uniques: bin + 1, count })),
      nice_numbers: numbers.map((find) => ({ ...find, number: Number(find.number) })),
    });
    return (await fetch(`${url}/submit`, { method: "POST", body })).status;
  };
  return { claim, search };
}

/** Counts one number in the wrong bin, which only a second search can show. */
function miscount(bins) {
  bins[15]--;
  bins[14]++;
}

test("a base ends with the reference's histogram, through faulty and vanishing members and a kill", async () => {
  await using organiser = new User();
  await using ada = new User();
  await using bob = new User();
  const options = ["--stay", "--field-size=1e5"];
  const first = await organiser.serve("--base=25", ...options);
  const { url } = first;

  const careless = member(organiser, url, "careless", miscount);
  const absurd = member(organiser, url, "absurd", (bins) => {
    bins[0] += bins.splice(10, 10, ...Array(10).fill(0)).reduce((sum, count) => sum + count);
  });
  const vanishing = member(organiser, url, "vanishing");
  assert.deepEqual(
    [await careless.search(), await careless.search(), await absurd.search()],
    [200, 200, 422],
  );
  // Some of these are second searches, unless the server has been quicker. The next new field has the near miss
  // that is looked for below, which must come before the log has had its fill of them.
  await eventually(async () => (await vanishing.claim()).range_start === 5_339_797);
  // All are claimed first, since a third result that is shown wrong would make it wait for its next field.
  const inHand = [];
  for (let more = 0; more < 6; more++) inHand.push(await careless.claim());
  for (const field of inHand) assert.equal(await careless.search(field), 200);

  const contribute = (user, name) =>
    user.start(
      "nice",
      "--json",
      "--repeat",
      "--api-base",
      url,
      "-u",
      name,
      "--intensity=5",
      ...ON_ONE_THREAD,
    );
  const runs = [contribute(ada, "Ada"), contribute(bob, "Bob")];
  await runs[0].until(({ event }) => event === "result");
  await first.kill("SIGKILL");
  const second = await organiser.serve(`--listen=${new URL(url).port}`, ...options);

  const progress = await eventually(async () =>
    (await get(`${url}/progress`)).find(({ finished }) => finished),
  );
  const { bins } = await organiser.ask(
    "scan",
    "nice",
    "--backend=reference",
    "--base=25",
    "--start=3339797",
    `--size=${progress.size}`,
  );
  assert.deepEqual([progress.base, progress.searched, progress.bins], [25, progress.size, bins.map(String)]);
  const leaders = (await get(`${url}/leaderboard?base=25`)).map(({ username }) => username);
  assert.deepEqual(
    leaders.filter((name) => !["Ada", "Bob"].includes(name)),
    [],
  );

  const all = await organiser.ask("admin", "export", "submissions");
  assert.deepEqual(
    all.filter(({ username }) => username === "careless").map(({ standing }) => standing),
    Array(8).fill("void"),
  );
  const fields = await organiser.ask("admin", "export");
  assert.equal(
    fields.reduce((sum, { size }) => sum + Number(size), 0),
    Number(progress.size),
  );
  await eventually(() => /Base 25 is finished.* confirmed [\d.]+% of it/.test(second.log));
  assert.match(first.log, /A near miss: 5501174/);
  for (const run of runs) await run.until(({ message }) => /finished/.test(message));
  assert.equal((await fetch(`${url}/progress?bsae=25`)).status, 400);
});

// With no kill, which may fall between a verdict's commit and its line.
test("the log names a member whose result is shown wrong", async () => {
  await using organiser = new User();
  const server = await organiser.serve("--base=25", "--stay", "--field-size=1e5", "--confirm=all");
  assert.equal(await member(organiser, server.url, "careless", miscount).search(), 200);
  assert.equal(
    await eventually(() => server.log.match(/Shown wrong: .*(?=\n)/)?.[0]),
    "Shown wrong: careless, about 100000 numbers from 3339797 in base 25. " +
      "That result is void, with theirs since the last that was confirmed.",
  );
});

test("the organiser's commands work beside the running server", async () => {
  await using organiser = new User();
  assert.equal((await organiser.run("finds")).code, 1);
  assert.equal((await organiser.run("admin", "progress")).code, 1);
  const { url } = await organiser.serve("--base=10", "--stay", "--field-size=25", "--no-spare-thread");
  const formula = member(organiser, url, "=1+1");
  assert.equal(await formula.search(), 200);
  assert.match((await organiser.run("admin", "progress")).output, /Searched +25 numbers \(47\.16%\)/);
  assert.match((await organiser.run("admin", "export", "finds")).output, /^detailed,10,69,10,'=1\+1,20/m);
  assert.match((await organiser.run("admin", "export")).output, /^1,detailed,10,47,25,searched,'=1\+1,/m);
  assert.match((await organiser.run("finds")).log, /admin export finds/);

  await organiser.ask("admin", "ban", "=1+1");
  assert.deepEqual([(await formula.claim()).reason, await get(`${url}/leaderboard`)], ["banned", []]);
  await organiser.ask("admin", "unban", "=1+1");
  assert.equal((await get(`${url}/leaderboard`)).length, 1);
  assert.equal((await formula.claim()).range_start, 72);
  assert.deepEqual(await organiser.ask("admin", "release"), { released: 1 });
  assert.equal((await formula.claim()).range_start, 72);

  await using heir = new User();
  heir.data = heir.home;
  await organiser.ask("admin", "backup", join(heir.data, "coordinator.sqlite"));
  assert.deepEqual(await heir.ask("admin", "export"), await organiser.ask("admin", "export"));
  assert.equal((await organiser.run("admin", "backup", join(heir.data, "coordinator.sqlite"))).code, 1);
});

test("runs that begin together in a fresh data folder are one member, and confirm nothing of each other's", async () => {
  await using organiser = new User();
  await using ada = new User();
  const options = ["--base=25", "--stay", "--field-size=1e7", "--confirm=all", "--no-spare-thread"];
  const server = await organiser.serve(...options);
  // Neither first claim is answered until both runs have found the folder empty.
  const secrets = new Set();
  let claims = 0;
  await using gate = await proxy(server.url, async (path, body) => {
    if (path === "/submit") secrets.add(JSON.parse(body).contributor);
    if (path !== "/claim/detailed") return;
    claims += 1;
    await eventually(() => claims >= 2);
  });
  const words = ["nice", "--until-done", `--api-base=${gate.url}`, ...ON_ONE_THREAD];
  for (const { code, log } of await Promise.all([ada.run(...words), ada.run(...words)]))
    assert.equal(code, 0, log);

  const [{ finished, confirmed }] = await get(`${server.url}/progress`);
  assert.deepEqual([secrets.size, finished, confirmed], [1, true, "0"]);
});
