/** Has the real program make a folder of samples. `README.md` beside this says when and how to run it. */

import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { temporaryFolder } from "../browser/embedding-rig";
import { PROGRAM, proxy } from "../browser/harness";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";
import { PART_IN_HAND, reachThrough, SERVER, serverOfLongFields, TIMINGS } from "./samples";

const SETTINGS = `# Kept by hand.
[nice]
username = "Zoë" # on the leaderboard
api-base = "${SERVER}"
mode = "detailed"
backend = "cpu"
threads = 1
intensity = 5
priority = "normal"
pause-on-battery = false
pause-on-full-screen = false
pause-on-video = false
pause-on-busy-gpu = false
pause-while-running = "no-such-game, no-such-render"
hours = "Mon-Fri, Sat-Sun"
notify-command = "true 'News from Lendwatt'"
`;
const TWO_SLICES_OF_BASE_57 = 1.2e13;
/** Slow enough to be stopped in the middle. */
const SLOWLY = "--intensity=3";

const [out] = process.argv.slice(2);
assert.ok(out && !existsSync(out), "Name a folder that does not exist yet.");

// The app's listing has the program's path, which should not be one in the maker's home.
using place = temporaryFolder();
const program = join(place.path, "lendwatt");
cpSync(PROGRAM, program);
await using zoe = new User([program]);

async function succeed(user, ...words) {
  const { code, log } = await user.run(...words);
  assert.equal(code, 0, log);
}

/** The server, on Zoë's folder, behind a proxy that can hold results back. */
async function openServer(...options) {
  const server = await zoe.serve("--stay", "--no-spare-thread", "--confirm=all", ...options);
  const gate = { holdsResults: false, held: 0 };
  const front = await proxy(server.url, async (path) => {
    if (!gate.holdsResults || !path.startsWith("/submit")) return;
    gate.held += 1;
    throw new Error("held back");
  });
  reachThrough(zoe, front.url);
  return Object.assign(gate, {
    url: server.url,
    member: () => reachThrough(new User([program]), front.url),
    async [Symbol.asyncDispose]() {
      await front[Symbol.asyncDispose]();
      await server.kill("SIGTERM");
    },
  });
}

const contribution = (name, mode) => [
  "nice",
  mode,
  `--api-base=${SERVER}`,
  `--username=${name}`,
  "--intensity=100",
  ...ON_ONE_THREAD,
];

/** Searches a field, and ends once its result has been held back. */
async function leaveUnsent(server, user, words) {
  Object.assign(server, { holdsResults: true, held: 0 });
  const run = user.start(...words);
  await eventually(() => server.held > 0);
  await run.kill("SIGTERM");
}

function midoutClaims() {
  const records = join(zoe.data, "records");
  const outboxes = readdirSync(records).filter((name) => /^outbox-nice-only-\w+-\d+$/.test(name));
  const lines = outboxes.flatMap((name) =>
    readFileSync(join(records, name), "utf8").trim().split("\n").slice(1),
  );
  return lines.map((line) => JSON.parse(line));
}

/** Gives the counts of the two fields that are left in the outbox, each from one search of the whole field. */
async function makeMidoutFields() {
  await using server = await openServer("--base=57", `--niceonly-field-size=${TWO_SLICES_OF_BASE_57}`);
  await succeed(zoe, ...contribution("Zoë", "midout"));
  await leaveUnsent(server, zoe, contribution("Zoë", "midout"));
  const run = zoe.start(...contribution("Zoë", "midout"), SLOWLY);
  await eventually(() => midoutClaims().some(({ checkpoint: { left } }) => left[0]?.[0] > 0));
  await run.kill("SIGTERM");

  const claims = midoutClaims();
  assert.deepEqual(claims.map(({ checkpoint }) => checkpoint.left.length).sort(), [0, 1]);
  const fields = [];
  for (const { start, end } of claims.map(({ work }) => work.midout.steps)) {
    const slices = ["--base=57", `--slice=${start}`, `--count=${end - start}`, "--backend=cpu"];
    const { size, survivors, checked } = await zoe.ask("scan", "nice", "midout", ...slices);
    fields.push({ size, survivors, checked });
  }
  return fields;
}

/** One number is moved to the next bin, which only a second search can show. */
async function submitMiscount({ url }) {
  const { claim_id, contributor, base, range_start, range_size } = await (
    await fetch(`${url}/claim/detailed`)
  ).json();
  const field = [`--base=${base}`, `--start=${range_start}`, `--size=${range_size}`, "--backend=cpu"];
  const { bins, numbers } = await zoe.ask("scan", "nice", ...field);
  const peak = bins.indexOf(Math.max(...bins));
  bins[peak] -= 1;
  bins[peak - 1] += 1;
  const body = JSON.stringify({
    claim_id,
    contributor,
    username: "careless",
    client_version: "script",
    unique_distribution: bins.map((count, index) => ({ num_uniques: index + 1, count })),
    nice_numbers: numbers.map(({ number, num_uniques }) => ({ number: Number(number), num_uniques })),
  });
  const reply = await fetch(`${url}/submit`, { method: "POST", body });
  assert.ok(reply.ok, await reply.text());
}

/** Confirmed results, a wrong one, and one that is withheld for a ban. */
async function makeStandings() {
  await using server = await openServer("--base=25", "--detailed-field-size=2e5");
  await using bo = server.member();
  await using eve = server.member();
  await succeed(zoe, ...contribution("Zoë", "detailed"));
  await succeed(bo, ...contribution("bo", "detailed"));
  await submitMiscount(server);
  await succeed(bo, ...contribution("bo", "detailed"));

  await leaveUnsent(server, eve, contribution("eve", "detailed"));
  await succeed(zoe, "admin", "ban", "eve");
  server.holdsResults = false;
  await eve.run(...contribution("eve", "detailed"));
}

/** Leaves the app paused, after its settings have worked. */
async function makeApp() {
  await using _server = await openServer();
  writeFileSync(join(zoe.data, "settings.toml"), SETTINGS);
  const app = await zoe.app("--no-tray");
  await app.request("POST", "/app/start/nice");
  await zoe.untilStatus(({ accepted }) => accepted > 0);
  await zoe.ask("pause", "--for=5s");
  const saved = () => readFileSync(join(zoe.data, "app.json"), "utf8");
  await eventually(() => saved().includes("paused_until"));
  writeFileSync(join(out, "app-timed-pause.json"), saved());
  await zoe.ask("pause");
  await eventually(() => !saved().includes("paused_until"));
  await zoe.untilStatus(({ state }) => state === "paused");
  cpSync(join(zoe.data, "runs/app.json"), join(out, "app-listing.json"));
  await app.kill("SIGTERM");
}

/** Apart from `data`, where it would change what the other samples do until it has lapsed. */
async function makeTimings() {
  await using server = await serverOfLongFields();
  await using ada = reachThrough(new User([program]), server.url);
  await succeed(ada, ...contribution("ada", "auto"));
  cpSync(join(ada.data, "records", TIMINGS), join(out, TIMINGS));
}

function hasPieceInHand(folder) {
  return readdirSync(folder).some((name) =>
    readFileSync(join(folder, name), "utf8").includes('"checkpoint"'),
  );
}

/** Gives the report on them, and that on a search of the whole part that was left unfinished. */
async function makeParts() {
  await using ada = new User([program]);
  const parts = join(out, "parts");
  const search = (folder, ...words) => ["base", "search", ...words, `--out=${folder}`, ...ON_ONE_THREAD];
  for (const words of [["7"], ["10"], ["10", "--mode=detailed"], ["40", "--part=1/200"]]) {
    await succeed(ada, ...search(parts, ...words));
  }
  await succeed(zoe, "admin", "export", "parts", `--out=${join(out, "exported-parts")}`);

  // The time may run out between two pieces, which leaves none in hand.
  const unfinished = join(out, "unfinished-part");
  do {
    rmSync(unfinished, { recursive: true, force: true });
    const { code } = await ada.run(...search(unfinished, ...PART_IN_HAND, SLOWLY, "--time-limit=10s"));
    assert.equal(code, 75);
  } while (!hasPieceInHand(unfinished));
  await succeed(ada, ...search(ada.home, ...PART_IN_HAND));

  const report = async (folder) => {
    const { output } = await ada.run("base", "report", folder, `--out=${ada.home}`, "--json");
    return JSON.parse(output).map(({ base, mode, method, complete, size, searched, nice, bins, counts }) => {
      const found = counts?.map(({ found }) => found);
      return { base, mode, method, complete, size, searched, nice, bins, found };
    });
  };
  const [wholePart] = await report(ada.home);
  return { parts: await report(parts), exportedParts: await report(join(out, "exported-parts")), wholePart };
}

/** No device here fails on demand, so this writes the note as `docs/bases.md` gives it. */
function makeFailureNote() {
  const part = readFileSync(join(out, "parts/base-10-niceonly-part-1-of-1.txt"), "utf8");
  const [{ host, device }] = JSON.parse(part.match(/^source 1 (.*) \w+$/m)[1]);
  const text = `lendwatt-failure 1 ${JSON.stringify({ host, devices: [device], time: new Date() })}`;
  const checksum = crc32(text).toString(16).padStart(8, "0");
  writeFileSync(join(out, "failed-device-0.txt"), `${text} ${checksum}\n`);
}

/** From a copy, since a server writes to its database as it starts. */
async function serverReplies() {
  await using organiser = new User([program]);
  cpSync(join(out, "data"), organiser.data, { recursive: true });
  const { url } = await organiser.serve();
  const get = async (path) => (await fetch(url + path)).json();
  const lasting = ({ mode, base, finished, size, searched, confirmed, bins, best }) => ({
    mode,
    base,
    finished,
    size,
    searched,
    confirmed,
    bins,
    best,
  });
  return { results: await get("/results"), progress: (await get("/progress")).map(lasting) };
}

async function history() {
  await zoe.app("--no-tray");
  return (await zoe.untilStatus(({ state }) => state === "paused")).history;
}

mkdirSync(out, { recursive: true });
await makeStandings();
await makeApp();
const midoutFields = await makeMidoutFields();
cpSync(zoe.data, join(out, "data"), { recursive: true });
rmSync(join(out, "data/locks"), { recursive: true });
const reports = await makeParts();
makeFailureNote();
await makeTimings();
const expected = { ...(await serverReplies()), history: await history(), midoutFields, ...reports };
writeFileSync(join(out, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
