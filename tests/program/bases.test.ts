/** Settling bases, as a researcher and then a referee would. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { crc32 } from "node:zlib";
import { temporaryFolder } from "../browser/embedding-rig";
import { PROGRAM } from "../browser/harness";
import { eventually, ON_ONE_THREAD, Run, User } from "../browser/program";

const NOBODY = 65534;
const tools = temporaryFolder();
after(() => tools[Symbol.dispose]());
const CHECKER = join(tools.path, "check-piece");
execFileSync("cc", ["-O2", "-Wall", "-Werror", "-o", CHECKER, "docs/check-piece.c"]);
const check = (file, ...lines) => spawnSync(CHECKER, [file, ...lines], { encoding: "utf8" });

const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const linesOf = (file) => readFileSync(file, "utf8").trimEnd().split("\n");
const isPiece = (line) => /^\d/.test(line);
const withoutChecksum = (line) => line.slice(0, line.lastIndexOf(" "));

/** Writes a file whose every checksum is right. */
function seal(file, [header, ...texts]) {
  const line = (text, before) =>
    `${text} ${crc32(before + text)
      .toString(16)
      .padStart(8, "0")}\n`;
  writeFileSync(file, line(header, "") + texts.map((text) => line(text, header)).join(""));
}

async function search(user, base, folder, ...options) {
  const out = join(user.home, folder);
  const ending = await user.run("base", "search", String(base), `--out=${out}`, ...ON_ONE_THREAD, ...options);
  assert.equal(ending.code, 0, ending.log);
  return { ...ending, out };
}

/** Changes a file as a faulty search would have written it. */
const forge = (file, change) => seal(file, linesOf(file).map(withoutChecksum).map(change));

/** As on a disk that is full once a file has so many bytes. */
function runWithRoomFor(bytes, user, words) {
  const limited = `trap "" XFSZ; ulimit -f ${Math.ceil(bytes / 512)}; exec "$@"`;
  return spawnSync("sh", ["-c", limited, "sh", PROGRAM, ...words, `--data=${user.data}`], {
    env: user.env,
    encoding: "utf8",
    timeout: 180_000,
  });
}

async function report(user, ...folders) {
  const { code, output } = await user.run("base", "report", ...folders, "--json");
  const bases = JSON.parse(output);
  assert.equal(code, bases.every(({ complete }) => complete) ? 0 : 1);
  return bases;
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

test("parts with any N merge, an overlap counts once, and what is missing is named", async () => {
  await using user = new User();
  const { out: thirds } = await search(user, 25, "thirds", "--part=1/3");
  const { out: sixths } = await search(user, 25, "sixths", "--part=2/6");
  await search(user, 25, "sixths", "--part=4/6");
  const [partial] = await report(user, thirds, sixths);
  assert.deepEqual(partial.missing, [
    { of: 3, parts: [2, 3] },
    { of: 6, parts: [3, 5, 6] },
  ]);
  assert.match((await user.run("base", "report", thirds, sixths)).output, /unfinished: parts 2-3 of 3\./);

  await search(user, 25, "thirds", "--part=3/3");
  await search(user, 25, "sixths", "--part=5/6");
  cpSync(thirds, join(user.home, "copy"), { recursive: true });
  const [merged] = await report(user, thirds, sixths, join(user.home, "copy"), thirds);
  const [whole] = await report(user, (await search(user, 25, "whole")).out);
  assert.deepEqual([merged.complete, merged.searched, merged.counts], [true, whole.size, whole.counts]);
  assert.ok(Math.abs((6 * merged.searched_twice) / merged.size - 1) < 0.01);
  assert.equal(
    merged.agreements,
    linesOf(join(sixths, "base-25-niceonly-part-4-of-6.txt")).filter(isPiece).length,
  );
});

test("an edit shows and is mended, and a forged count shows in every second search", async () => {
  await using user = new User();
  const { out } = await search(user, 22, "parts");
  const [file] = filesIn(out);
  const lines = linesOf(file);
  const at = lines.findIndex((line) => isPiece(line) && line.split(" ")[3] !== "0");
  const words = lines[at].split(" ");
  const edited = lines.with(at, words.with(3, String(Number(words[3]) + 1)).join(" "));

  writeFileSync(file, `${edited.join("\r\n")}\r\n`);
  const damaged = await user.run("base", "report", out);
  assert.equal(damaged.code, 1);
  assert.match(damaged.output, new RegExp(`Damaged or edited: 1 line of .* at line ${at + 1}\\.`));
  assert.match(check(file, "all").stdout, new RegExp(`line ${at + 1}: DAMAGED`));
  await search(user, 22, "parts");
  assert.equal((await report(user, out))[0].complete, true);

  seal(file, edited.map(withoutChecksum));
  assert.equal(check(file, String(at + 1)).status, 1);
  const second = join(user.home, "second");
  const verified = await user.run(
    "base",
    "verify",
    out,
    "--sample=all",
    `--out=${second}`,
    "--threads=1",
    "--json",
  );
  const [verdict] = JSON.parse(verified.output);
  assert.deepEqual([verified.code, verdict.on_same_backend], [1, 0]);
  assert.deepEqual(
    verdict.first_differences.map(({ first }) => first),
    [words[0]],
  );
  const [both] = await report(user, out, second);
  assert.deepEqual([both.complete, both.differences, both.first_differences[0].first], [false, 1, words[0]]);
  const { files, lines: numbers } = both.first_differences[0];
  assert.equal(numbers[files.indexOf(file)], at + 1);

  // A piece counts once however often it was searched, and one in dispute is taken whatever the sample.
  const again = ["--sample=1", `--seed=${verdict.seed}`, `--out=${second}`, "--threads=1", "--json"];
  const [dispute] = JSON.parse((await user.run("base", "verify", out, second, ...again)).output);
  assert.equal(dispute.pieces, verdict.pieces);
  assert.deepEqual(
    dispute.first_differences.map(({ file, line }) => [file, line]),
    [[file, at + 1]],
  );
  assert.equal(filesIn(second).length, 2);

  const { output } = await user.run("base", "verify", second, "--sample=30", "--threads=1");
  assert.match(
    output,
    /30 of \d+ pieces.*\nAn error in \d+ pieces or more \(9\.\d+% of them\) would have shown/,
  );
});

test("searches that were cut differently claim no more than was compared, and blame no line unseen", async () => {
  await using user = new User();
  const { out } = await search(user, 22, "parts");
  const [header, source, ...rest] = linesOf(filesIn(out)[0]).map(withoutChecksum);
  const pieces = rest.filter(isPiece).map((line) => line.split(" "));
  const fields = join(user.home, "fields.txt");
  const sealFields = (...lines) => seal(fields, [header.replace(/ part .*/, ""), source, ...lines]);
  const joined = (run, error = 0) => {
    const sum = (column, radix) => run.reduce((sum, words) => sum + Number.parseInt(words[column], radix), 0);
    const checksum = (sum(4, 16) % 2 ** 32).toString(16).padStart(8, "0");
    return `${run[0][0]} ${sum(1, 10)} 1 ${sum(3, 10) + error} ${checksum}`;
  };

  // The second field ends inside a piece, so its counts cannot be compared.
  const size = Number(pieces[0][1]);
  sealFields(joined(pieces.slice(10, 20)), `${pieces[30][0]} ${5 * size + 1} 1 0 00000000`);
  const [partly] = await report(user, out, fields);
  assert.deepEqual([Number(partly.searched_twice), Number(partly.compared)], [15 * size + 1, 10 * size]);
  assert.match(partly.statement, /cut differently, and only [\d,]+ \(.*\) are sure to have been compared/);
  assert.match(check(fields, "3").stdout, new RegExp(`NOT cover the base.* begins at ${pieces[0][0]}\\.`));

  sealFields(joined(pieces.slice(0, 10), 1), joined(pieces.slice(10)));
  assert.match(check(fields, "3").stdout, /The pieces cover the base/);
  const [atOdds] = await report(user, out, fields);
  assert.deepEqual(
    [atOdds.compared, atOdds.first_differences.map(({ lines }) => lines)],
    [atOdds.size, [null]],
  );
  const verify = (...words) => user.run("base", "verify", out, fields, "--threads=1", ...words);
  const few = await verify("--sample=1", "--seed=7");
  assert.equal(few.code, 1);
  assert.match(few.output, /NOT VERIFIED.*does not show which line is wrong/s);
  assert.match((await verify("--sample=all")).output, /DIFFERENT: .*, at line 3 of .*fields\.txt\. It has/);
});

test("a renamed file's damage has a cure that works, and half a histogram does not replace a whole one", async () => {
  await using user = new User();
  const { out: first } = await search(user, 17, "first", "--mode=detailed", "--part=1/2");
  const { out: second } = await search(user, 17, "second", "--mode=detailed", "--part=2/2");
  const [file] = filesIn(second);
  await report(user, first, second);
  const whole = readFileSync(join(first, "base-17-histogram.csv"), "utf8");
  await report(user, first);
  assert.equal(readFileSync(join(first, "base-17-histogram.csv"), "utf8"), whole);
  assert.notEqual(readFileSync(join(first, "base-17-histogram-incomplete.csv"), "utf8"), whole);

  const renamed = join(first, "laptop.txt");
  writeFileSync(renamed, linesOf(file).with(5, "1 2 3").join("\n"));
  assert.match((await user.run("base", "report", first)).output, /laptop\.txt.* or delete it and search/);
});

test("a nice number that one search missed shows, whichever mode or method found it", async () => {
  await using user = new User();
  const { out: honest } = await search(user, 10, "honest");
  const { out: detailed } = await search(user, 10, "detailed", "--mode=detailed");
  const { out: faulty } = await search(user, 10, "faulty");
  forge(filesIn(faulty)[0], (text) => text.replace(" 69:10", ""));
  const [niceOnly, histogram] = await report(user, faulty, detailed);
  assert.deepEqual([niceOnly.complete, niceOnly.overlooked, histogram.complete], [false, ["69"], true]);
  assert.match(
    niceOnly.statement,
    /^Base 10 is not settled by this search\. Nice numbers found so far: 69\./,
  );

  const listed = join(user.home, "listed.txt");
  seal(listed, [
    "lendwatt-part 1 base 10 mode niceonly method list start 47 end 100",
    "source 1 []",
    "47 53 1",
  ]);
  const both = await user.run("base", "report", listed, honest);
  assert.equal(both.code, 1);
  assert.match(both.output, /DIFFERENT: line 3 of .*listed\.txt lacks the nice number 69/);
});

test("results with no counts settle a base only once pieces with counts cover them", async () => {
  await using user = new User();
  const listing = async (base, name) => {
    const [{ start, end, size }] = await user.ask("base", "list", String(base), "--untimed");
    const file = join(user.home, name);
    const header = `lendwatt-part 1 base ${base} mode niceonly method list start ${start} end ${end}`;
    const source = { release: "3.4.8", since: "2026-01-01T00:00:00Z", host: name };
    seal(file, [header, `source 1 [${JSON.stringify(source)}]`, `${start} ${size} 1`]);
    return file;
  };
  const lists = [await listing(24, "ada"), await listing(24, "bob")];
  const [alone] = await report(user, ...lists);
  assert.deepEqual(
    [alone.complete, alone.without_counts, alone.searched_twice, alone.agreements],
    [false, alone.size, "0", 0],
  );
  assert.match(alone.statement, /^Base 24 is not settled.* \(100%\), that rests on the word of clients/);
  const { output } = await user.run("base", "report", ...lists);
  assert.match(output, /NO COUNTS: .*\n.*`lendwatt base search 24 --out DIR`.*\n.*--confirm sample/);

  const second = join(user.home, "second");
  const verified = await user.run("base", "verify", lists[0], `--out=${second}`, "--threads=1");
  assert.match(verified.output, /with no counts: no difference.*only a nice number that was left out/s);
  assert.equal((await report(user, ...lists, second))[0].complete, true);

  const { out } = await search(user, 24, "parts", "--part=1/2");
  const [half] = await report(user, ...lists, out);
  assert.deepEqual([half.complete, half.missing], [false, [{ of: 2, parts: [2] }]]);
  await search(user, 24, "parts", "--part=2/2");
  const [whole] = await report(user, ...lists, out);
  assert.deepEqual([whole.complete, whole.without_counts, whole.counts[0].name], [true, "0", "witnesses"]);

  // Slices cannot be pieced together with consecutive numbers, so it is their parts that are named.
  const slices = await search(user, 40, "slices", "--part=1/1600");
  const [begun] = await report(user, await listing(40, "eve"), slices.out);
  assert.deepEqual([begun.complete, begun.missing[0].parts.length], [false, 1599]);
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

test("a search that counted nothing settles nothing, and an empty file verifies nothing", async () => {
  await using user = new User();
  const { out } = await search(user, 24, "parts");
  const [file] = filesIn(out);
  assert.equal((await report(user, out))[0].complete, true);
  forge(file, (text) => text.replace(/^(\d+ \d+ \d+) .*/, "$1 0 00000000"));
  const { code, output } = await user.run("base", "report", out);
  assert.equal(code, 1);
  assert.match(output, /TOO FEW witnesses/);

  writeFileSync(file, `${linesOf(file)[0]}\n`);
  const verified = await user.run("base", "verify", out);
  assert.equal(verified.code, 1);
  assert.match(verified.output, /NOT VERIFIED/);
});

test("a report follows links, and names one that leads nowhere", async () => {
  await using user = new User();
  const { out } = await search(user, 9, "scratch");
  const folder = join(user.home, "linked");
  mkdirSync(folder);
  symlinkSync(out, join(folder, "scratch"));
  symlinkSync(folder, join(folder, "loop"));
  assert.equal((await report(user, folder))[0].complete, true);

  cpSync(out, join(folder, "copy"), { recursive: true });
  rmSync(out, { recursive: true });
  const { code, log } = await user.run("base", "report", folder);
  assert.equal(code, 1);
  assert.match(log, /linked.scratch: No such file/);
});

test("the checker reads files as Lendwatt does, counts a part's pieces, and passes no line unchecked", async () => {
  await using user = new User();
  const [file] = filesIn((await search(user, 10, "parts", "--part=2/3")).out);
  const lines = linesOf(file);
  const checked = (text, ...named) => {
    writeFileSync(file, text);
    const { status, stdout } = check(file, ...named);
    return [status, stdout.match(/has (\d+ of the \d+) pieces/)?.[1]];
  };
  const whole = `${lines.join("\n")}\n`;
  assert.deepEqual(checked(`\ufeff${lines.join(" \r\n")}`, "all"), [0, "3 of the 3"]);
  assert.deepEqual(checked(whole.slice(0, -4), "all"), [0, "3 of the 3"]);
  assert.deepEqual(checked(whole, "3", "3"), [0, "3 of the 3"]);
  assert.deepEqual(checked(lines.with(3, lines[2]).join("\n"), "all"), [1, "2 of the 3"]);
  for (const named of ["3-5", "3,4", "2", "99"]) assert.equal(checked(whole, named)[0], 2, named);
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

test("the checker redoes mid-out's slices and the join's witnesses", async () => {
  await using user = new User();
  const { out } = await search(user, 40, "parts", "--part=77/800");
  const [file] = filesIn(out);
  assert.match(linesOf(file)[0], / method midout:/);
  assert.equal(check(file, "all").stdout.match(/the same/g).length, 2);

  const [start, size] = ["5007828088304", "30000000"];
  const { witnesses, checksum } = await user.ask(
    "scan",
    "nice",
    "niceonly",
    "--base=40",
    `--start=${start}`,
    `--size=${size}`,
    "--backend=cpu",
  );
  const range = "start 1916284264916 end 6553600000000";
  const counts = `${witnesses} ${checksum.toString(16).padStart(8, "0")}`;
  assert.ok(witnesses > 0);
  seal(file, [
    `lendwatt-part 1 base 40 mode niceonly method witnesses:8,11,19 ${range}`,
    "source 1 []",
    `${start} ${size} 1 ${counts}`,
  ]);
  assert.equal(check(file, "3").status, 0);
  assert.equal((await report(user, file))[0].searched, size);
});

test("members work until their server is done, and its export is checked as parts are", async () => {
  await using user = new User();
  const server = await user.serve("--base=25", "--stay", "--field-size=1e6", "--confirm=none");
  for (const mode of ["detailed", "niceonly", "detailed"]) {
    const { code, log } = await user.run(
      "nice",
      mode,
      "--until-done",
      `--api-base=${server.url}`,
      ...ON_ONE_THREAD,
    );
    assert.equal(code, 0, log);
    assert.match(log, /no more work/);
  }
  const exported = join(user.home, "exported");
  const { files } = await user.ask("admin", "export", "parts", `--out=${exported}`);
  assert.equal(files.length, 2);
  for (const file of files) assert.match(check(file, "3").stdout, /the same/);
  assert.match((await user.run("admin", "export", "parts", `--out=${exported}`)).log, /earlier export/);
  assert.ok((await report(user, exported)).every(({ complete }) => complete));

  await search(user, 25, "parts");
  const { out } = await search(user, 25, "parts", "--mode=detailed");
  for (const both of await report(user, exported, out)) {
    assert.deepEqual([both.complete, both.searched_twice, both.agreements > 0], [true, both.size, true]);
  }
});

test("an export leaves out what rests on a banned member alone", async () => {
  await using user = new User();
  const server = await user.serve(
    "--base=25",
    "--stay",
    "--field-size=1e6",
    "--confirm=none",
    "--no-spare-thread",
  );
  for (const [name, ...more] of [["ada"], ["eve", "--until-done"]]) {
    const member = ["-u", name, `--api-base=${server.url}`, ...more, ...ON_ONE_THREAD];
    assert.equal((await user.run("nice", "detailed", ...member)).code, 0);
  }
  const exported = async (name) => {
    const out = join(user.home, name);
    await user.ask("admin", "export", "parts", `--out=${out}`);
    return (await report(user, out))[0];
  };
  assert.equal((await exported("before")).complete, true);
  await user.run("admin", "ban", "eve");
  const { complete, searched } = await exported("after");
  assert.deepEqual([complete, searched > 0], [false, true]);
});

test("a server's mid-out results are exported as slices", async () => {
  await using user = new User();
  const server = await user.serve("--base=58", "--stay", "--confirm=none");
  assert.equal((await user.run("nice", "midout", `--api-base=${server.url}`, ...ON_ONE_THREAD)).code, 0);
  const out = join(user.home, "exported");
  const { files } = await user.ask("admin", "export", "parts", `--out=${out}`);
  assert.match(linesOf(files[0])[2], /^0 1 1 \d+ \d+ - /);
  const [verdict] = await user.ask("base", "verify", out, "--backend=cpu", "--threads=1");
  assert.deepEqual([verdict.method, verdict.sampled], ["midout:4,9", 1]);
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
