/** The program, on a copy of the samples that `tests/formats/make.ts` made. `tests/formats/README.md` describes them. */

import assert from "node:assert/strict";
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen } from "../browser/harness";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";
import { PART_IN_HAND, reachThrough, SERVER, serverOfLongFields, TIMINGS } from "../formats/samples";

const SAMPLES = "tests/formats/0.3.0";

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));
const expected = readJson(`${SAMPLES}/expected.json`);

/** The copy is in their home, so its `data` is their data folder. */
function userWithSamples() {
  const user = new User();
  cpSync(SAMPLES, user.home, { recursive: true });
  return user;
}

async function serve(user) {
  const { url } = await user.serve();
  reachThrough(user, url);
  return { url, get: async (path) => (await fetch(url + path)).json() };
}

/** A later release may add keys. */
function assertHolds(found, wanted) {
  assert.deepEqual(
    found.map((item, index) =>
      Object.fromEntries(Object.keys(wanted[index] ?? item).map((key) => [key, item[key]])),
    ),
    wanted,
  );
}

async function succeed(user, ...words) {
  const { code, log } = await user.run(...words);
  assert.equal(code, 0, log);
}

async function report(user, folder) {
  const { output } = await user.run("base", "report", join(user.home, folder), "--json");
  return JSON.parse(output).map((base) => ({ ...base, found: base.counts?.map(({ found }) => found) }));
}

test("the database keeps its results, its options, its pending checks and what a ban withheld", async () => {
  await using user = userWithSamples();
  const server = await serve(user);
  assertHolds(await server.get("/results"), expected.results);
  assertHolds(await server.get("/progress"), expected.progress);
  assert.match((await user.run("admin", "export", "submissions")).output, /,careless,/);

  await using newcomer = new User();
  const stored = expected.results.find(({ coordinate }) => coordinate);
  const search = newcomer.start("nice", "midout", "--repeat", `--api-base=${server.url}`, ...ON_ONE_THREAD);
  const isConfirmed = ({ id, standing }) => id === stored.id && standing === "confirmed";
  await eventually(async () => (await server.get("/results")).some(isConfirmed));
  await search.kill("SIGKILL");
  assert.equal(String((await server.get("/claim/midout")).range_size), stored.size);

  await succeed(user, "admin", "unban", "eve");
  await eventually(async () => (await server.get("/results")).some(({ username }) => username === "eve"));
});

test("one mid-out field is sent as it stands, and the other is resumed at the same numbers", async () => {
  await using user = userWithSamples();
  const server = await serve(user);
  await succeed(user, "nice", "midout", "--intensity=100", "--no-metrics");
  const results = (await server.get("/results")).slice(expected.results.length);
  const bySurvivors = (a, b) => a.survivors - b.survivors;
  const wanted = expected.midoutFields.map((field) => ({ ...field, username: "Zoë" }));
  assertHolds(results.sort(bySurvivors), wanted.sort(bySurvivors));
});

test("the app is still paused, has its best find, and waits for a server that has worked", async () => {
  await using user = userWithSamples();
  await using portal = await listen((_, response) =>
    response.writeHead(403).end("<p>Log in to the Wi-Fi</p>"),
  );
  reachThrough(user, portal.url);
  await user.app("--no-tray");
  const { history } = await user.untilStatus(({ state }) => state === "paused");
  assertHolds([history.best], [expected.history.best]);
  assert.equal(history.finds.length, expected.history.finds.length);
  assert.deepEqual(history.work["nice-only"].days, expected.history.work["nice-only"].days);

  await user.ask("resume");
  await user.untilStatus(({ error, message }) => error === null && /Next try/.test(message));
  await user.ask("stop");
});

test("a timed pause has run out, and the app works by its settings", async () => {
  await using user = userWithSamples();
  cpSync(`${SAMPLES}/app-timed-pause.json`, join(user.data, "app.json"));
  await serve(user);
  await user.app("--no-tray");
  await user.untilStatus(({ accepted, credited }) => accepted > 0 && credited === "Zoë");
  await user.ask("stop");
});

test("a timing keeps the mode auto from claiming a field that is too long, until it has lapsed", async () => {
  for (const [hoursAgo, firstClaim] of [
    [1, "detailed"],
    [7, "niceonly"],
  ] as const) {
    await using server = await serverOfLongFields();
    await using user = reachThrough(new User(), server.url);
    // Only its date is changed, since the sample itself grows old.
    const at = Math.floor(Date.now() / 1000) - hoursAgo * 3600;
    const record = readFileSync(`${SAMPLES}/${TIMINGS}`, "utf8").replace(/"at":\d+/, `"at":${at}`);
    mkdirSync(join(user.data, "records"), { recursive: true });
    writeFileSync(join(user.data, "records", TIMINGS), record);
    user.start("nice", "auto", `--api-base=${SERVER}`, ...ON_ONE_THREAD);
    assert.equal(await eventually(() => server.claims[0]), firstClaim);
  }
});

/** As 0.2.0 left it, with the lines of its table in the settings. */
function appLeftRunning(user, workload, lines = "") {
  const gently = 'backend = "cpu"\nthreads = 1\npriority = "normal"\npause-on-battery = false';
  mkdirSync(user.data);
  writeFileSync(join(user.data, "settings.toml"), `[${workload}]\n${gently}\n${lines}\n`);
  writeFileSync(join(user.data, "app.json"), JSON.stringify({ version: 1, workload, wish: "run" }));
  return user.app("--no-tray");
}

test("an app that 0.2.0 left mining with no pool stops, says why, and goes on once it has work", async () => {
  await using user = new User();
  await appLeftRunning(user, "quantus");
  const { run, error, canTryNow } = await user.untilStatus(({ error }) => error);
  assert.deepEqual([run, canTryNow], ["stopped", false]);
  assert.match(error, /Name a pool, or choose practice/);

  appendFileSync(join(user.data, "settings.toml"), "practice = true\n");
  await user.untilStatus(({ error, hashes }) => error === null && hashes > 0);
  await user.ask("stop");
});

test("an app that was left searching with no server, or with `local`, goes on with the embedded one", async () => {
  for (const server of ["", 'api-base = "local"']) {
    await using user = new User();
    const app = await appLeftRunning(user, "nice", server);
    await user.untilStatus(({ error, searched }) => error === null && searched > 0);
    assert.match(app.log, /the embedded one keeps the results/);
    await user.ask("stop");
  }
});

test("an app that has the sample's listing is reached, and gives way to this one", async () => {
  await using user = userWithSamples();
  const first = await user.app("--no-tray");
  const file = join(user.data, "runs/app.json");
  const { port, key, process } = readJson(file);
  writeFileSync(file, JSON.stringify({ ...readJson(`${SAMPLES}/app-listing.json`), port, key, process }));
  await user.untilStatus(({ state }) => state === "paused");
  await user.app("--no-tray");
  assert.equal((await first.ended()).code, 0);
});

test("every method's part file is reported and verified, and a note withdraws its pieces", async () => {
  await using user = userWithSamples();
  assertHolds(await report(user, "parts"), expected.parts);
  assertHolds(await report(user, "exported-parts"), expected.exportedParts);
  const verify = (folder) => [
    "base",
    "verify",
    join(user.home, folder),
    "--sample=2",
    "--backend=cpu",
    "--threads=1",
  ];
  await succeed(user, ...verify("parts"));
  // The server's sample holds one wrong result, and a piece whose searches differ is always searched again.
  const { code, output } = await user.run(...verify("exported-parts"));
  assert.equal(code, 1);
  assert.deepEqual(output.match(/^DIFFERENT: numbers \d+/gm), ["DIFFERENT: numbers 3739797"]);

  cpSync(`${SAMPLES}/failed-device-0.txt`, join(user.home, "parts/failed-device-0.txt"));
  const ten = (await report(user, "parts")).find(({ base, mode }) => base === 10 && mode === "niceonly");
  assertHolds([ten], [{ searched: "0", withdrawn_pieces: 8 }]);
});

test("an unfinished part goes on to the counts of one whole search", async () => {
  await using user = userWithSamples();
  const out = join(user.home, "unfinished-part");
  await succeed(user, "base", "search", ...PART_IN_HAND, `--out=${out}`, ...ON_ONE_THREAD);
  assertHolds(await report(user, "unfinished-part"), [{ ...expected.wholePart, searched_twice: "0" }]);
});
