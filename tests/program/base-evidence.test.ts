/** Reporting, verifying and checking part files, as a referee would. */

import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { User } from "../browser/program";
import { check, filesIn, forge, isPiece, linesOf, report, seal, search, withoutChecksum } from "./bases-rig";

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
  assert.match(
    alone.statement,
    /^Base 24 is not settled by this search\..* \(100%\), that rests on the word of clients/,
  );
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
  const missing = check(`${file}.gone`, "all");
  assert.equal(missing.status, 2);
  assert.match(missing.stderr, /\.gone: No such file/);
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
