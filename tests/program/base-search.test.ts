/** Searching a base, on machines that fail. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PROGRAM } from "../browser/harness";
import { eventually, ON_ONE_THREAD, Run, User } from "../browser/program";
import { check, filesIn, isPiece, linesOf, report, search } from "./bases-rig";

const NOBODY = 65534;

/** As on a disk that is full once a file has so many bytes. */
function runWithRoomFor(bytes, user, words) {
  const limited = `trap "" XFSZ; ulimit -f ${Math.ceil(bytes / 512)}; exec "$@"`;
  return spawnSync("sh", ["-c", limited, "sh", PROGRAM, ...words, `--data=${user.data}`], {
    env: user.env,
    encoding: "utf8",
    timeout: 180_000,
  });
}

test("small bases are settled, 69 is announced and kept, and the checker agrees with every piece", async () => {
  await using user = new User();
  const all = [2, 3, 6, 7, 9, 10, 11, 12, 17];
  const out = join(user.home, "parts");
  for (const base of all) {
    for (const mode of ["niceonly", "detailed"]) {
      const ending = await search(user, base, "parts", `--mode=${mode}`);
      assert.equal(ending.log.includes("69 IS A NICE NUMBER IN BASE 10"), base === 10);
    }
  }
  assert.equal(filesIn(out).length, 2 * all.length);
  for (const file of filesIn(out)) {
    const { status, stdout } = check(file, "all");
    assert.equal(status, 0, file + stdout);
    assert.equal(stdout.match(/the same/g)?.length ?? 0, linesOf(file).filter(isPiece).length);
  }

  const bases = await report(user, out);
  assert.deepEqual(
    bases.map(({ base, mode, complete, nice, size, searched }) => [
      base,
      mode,
      complete,
      nice,
      size === searched,
    ]),
    all.flatMap((base) =>
      ["niceonly", "detailed"].map((mode) => [base, mode, true, base === 10 ? ["69"] : [], true]),
    ),
  );
  const ten = bases.find(({ base, mode }) => base === 10 && mode === "detailed");
  assert.deepEqual(ten.bins, ["0", "0", "0", "4", "5", "15", "20", "7", "1", "1"]);
  assert.match(ten.statement, /^Base 10 has exactly 1 nice number: 69\./);
  assert.match(linesOf(join(out, "base-10-histogram.csv"))[7], /^7,20,/);
  assert.match(readFileSync(join(out, "base-10-histogram.svg"), "utf8"), /<title>7: 20<\/title>/);
  assert.deepEqual(
    (await user.ask("finds")).filter(({ base }) => base !== 12).map(({ number }) => number),
    ["69", "6788", "9278"],
  );
  const verdicts = await user.ask("base", "verify", out, "--sample=all", "--threads=1");
  assert.ok(verdicts.every(({ passed, sampled, pieces }) => passed && sampled === pieces));
});

test("the list has each base's facts, and a time", async () => {
  await using user = new User();
  const bases = await user.ask("base", "list", "--untimed");
  assert.equal(bases.length, 96);
  const { start, end, size, roots, public: reported } = bases.find(({ base }) => base === 58);
  assert.deepEqual(
    [start, end, size, roots.length],
    ["96720216587923470200", "190292611382256487047", "93572394794333016847", 4],
  );
  assert.match(`${reported.as_of} ${reported.status}`, /^2026-.* faulty/);
  const { output } = await user.run("base", "list", "20", "43", "44", "--backend=cpu", "--threads=1");
  assert.match(output, /never 903, the sum of all the digits, modulo 42/);
  assert.match(output, /^ +44 .* [\d.]+ (s|minutes|hours) /m);
});

test("in a folder that cannot be written, a part that is done is a success, and any other says why not", async () => {
  await using user = new User();
  const { out } = await search(user, 10, "parts", "--part=2/3");
  await search(user, 9, "parts");
  await search(user, 12, "parts");
  const cut = join(out, "base-12-niceonly-part-1-of-1.txt");
  writeFileSync(cut, `${linesOf(cut).slice(0, 3).join("\n")}\n`);
  const contents = () => filesIn(out).map((file) => [file, readFileSync(file, "utf8")]);
  const before = contents();

  // No permission binds root, so another account searches in its place.
  const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const program = join(user.home, "program");
  const data = join(user.home, "open");
  cpSync(PROGRAM, program);
  mkdirSync(data);
  chmodSync(data, 0o777);
  chmodSync(user.home, 0o755);
  for (const file of filesIn(out)) chmodSync(file, 0o444);
  chmodSync(out, 0o555);
  using _restore = { [Symbol.dispose]: () => chmodSync(out, 0o755) };

  for (const [words, code, said] of [
    [["10", "--part=2/3", `--out=${out}`], 0, /Part 2\/3 of base 10 is done/],
    [["9", `--out=${out}`], 0, /Part 1\/1 of base 9 is done/],
    [["12", `--out=${out}`], 1, /of-1\.txt: it cannot be written, and the part is not done/],
    [["10", "--part=1/3", `--out=${out}`], 1, /parts: it cannot be written/],
    [["10", `--out=${out}/new`], 1, /new: it cannot be written/],
  ]) {
    const command = [program, "base", "search", ...words, `--data=${data}`, ...ON_ONE_THREAD];
    await using run = new Run(command, { ...account, cwd: "/", env: user.env });
    const ending = await run.ended();
    assert.equal(ending.code, code, ending.log);
    assert.match(ending.output + ending.log, said);
  }
  assert.deepEqual(contents(), before);
});

test("a GPU searches small bases, and the CPU verifies them", async (t) => {
  await using user = new User();
  if ((await user.ask("devices")).gpus.length === 0) return t.skip("there is no GPU, even in software");
  const out = join(user.home, "parts");
  const onGpu = [
    "--allow-software",
    "--device=0",
    "--priority=normal",
    "--pause-on-battery=false",
    `--out=${out}`,
  ];
  for (const words of [["10"], ["17", "--mode=detailed"], ["37", "--part=9/1369"]]) {
    const { code, log } = await user.run("base", "search", ...words, ...onGpu);
    assert.equal(code, 0, log);
  }
  const verdicts = await user.ask("base", "verify", out, "--sample=all", "--threads=1");
  assert.deepEqual(
    verdicts.map(({ base, sampled, on_same_backend }) => [base, sampled, on_same_backend]).slice(0, 2),
    [
      [10, 8, 0],
      [17, 89, 0],
    ],
  );
  // No GPU takes base 37, so the CPU searched it.
  assert.deepEqual([verdicts[2].base, verdicts[2].sampled], [37, 1]);
});

test("a full disk does not cost the piece in hand", async () => {
  await using user = new User();
  const out = join(user.home, "parts");
  const words = ["base", "search", "58", `--out=${out}`, "--json", ...ON_ONE_THREAD];
  const first = user.start(...words);
  await first.until(({ progress }) => progress > 0);
  await first.kill("SIGTERM");
  const { progress } = first.events().findLast(({ event }) => event === "status");

  const saved = readFileSync(join(out, "base-58-niceonly-part-1-of-1.progress"));
  assert.match(runWithRoomFor(saved.length, user, words).stderr, /\.progress: File too large/);
  const resumed = user.start(...words, "--intensity=1");
  assert.ok((await resumed.until((status) => status.progress > 0)).progress >= progress);
});

test("a search outlasts a time limit, stop, kill -9, a full disk and a second task", async () => {
  await using user = new User();
  const out = join(user.home, "parts");
  const file = join(out, "base-30-detailed-part-2-of-3.txt");
  const words = ["base", "search", "30", "--mode=detailed", "--part=2/3", `--out=${out}`, ...ON_ONE_THREAD];
  const slowly = (...more) => user.start(...words, "--intensity=1", "--json", ...more);
  const pieces = () => linesOf(file).filter(isPiece).length;

  assert.equal((await slowly("--time-limit=1s").ended()).code, 75);

  const stopped = slowly();
  await stopped.until(({ secondsLeft, progress }) => secondsLeft > 0 && progress > 0);
  await user.run("pause");
  await user.untilStatus(
    ({ state, workload, part }) => state === "paused" && workload === "base" && part === "2/3",
  );
  await user.run("stop");
  assert.equal((await stopped.ended()).code, 75);
  assert.equal(stopped.events().findLast(({ event }) => event === "status").piecesDone, pieces());

  const before = pieces();
  const killed = slowly();
  await eventually(() => pieces() > before);
  const waiting = slowly();
  await waiting.until(({ message }) => message?.startsWith("Another task has part 2/3"));
  await killed.kill("SIGKILL");
  await waiting.until(({ state, progress }) => state === "searching" && progress > 0);
  await waiting.kill("SIGKILL");

  const full = runWithRoomFor(readFileSync(file).length + 512, user, words);
  assert.equal(full.status, 1);
  assert.match(full.stderr, /part-2-of-3\.txt: File too large/);
  assert.ok(Number(full.stderr.match(/The part has (\d+) of/)[1]) <= pieces());

  const endings = await Promise.all([user.run(...words), user.run(...words)]);
  assert.deepEqual(
    endings.map(({ code }) => code),
    [0, 0],
  );
  assert.deepEqual(filesIn(out), [file]);
  const fresh = await search(user, 30, "fresh", "--mode=detailed", "--part=2/3");
  const [both] = await report(user, out, fresh.out);
  assert.deepEqual(
    [both.missing, both.damaged_lines, both.differences, both.agreements],
    [[{ of: 3, parts: [1, 3] }], 0, 0, pieces()],
  );
});

test("a long piece is saved as it goes", async () => {
  await using user = new User();
  const words = [
    "base",
    "search",
    "50",
    "--mode=detailed",
    `--out=${user.home}/parts`,
    "--json",
    ...ON_ONE_THREAD,
  ];
  const first = user.start(...words, "--intensity=10");
  await first.until(({ progress }) => progress > 0);
  await first.kill("SIGTERM");
  const { progress, piecesDone } = first.events().findLast(({ event }) => event === "status");
  assert.equal(piecesDone, 0);
  const second = user.start(...words, "--intensity=1");
  assert.ok((await second.until((status) => status.progress > 0)).progress >= progress);
});

test("bad arguments and folders are named", async () => {
  await using user = new User();
  const out = `--out=${user.home}/parts`;
  for (const [words, code, complaint] of [
    [["search", "98", out], 2, /from 2 to 97/],
    [["search", "10", out, "--part=0/3"], 2, /count from 1/],
    [["search", "10", out, "--part=auto"], 2, /SLURM_ARRAY_TASK_ID/],
    [["search", "10", `--out=${PROGRAM}`], 1, /it is a file, and a folder is needed/],
    [["report", `${user.home}/absent`], 2, /there is no folder/],
    [["verify", user.home], 1, /there is no part file/],
  ]) {
    const ending = await user.run("base", ...words);
    assert.equal(ending.code, code);
    assert.match(ending.log, complaint);
  }
});
