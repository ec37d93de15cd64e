/** A server's results, as part files. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ON_ONE_THREAD, User } from "../browser/program";
import { check, linesOf, report, search } from "./bases-rig";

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
