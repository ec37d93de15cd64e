/** The mode `auto`, with real devices. Its turns are tested on a fake clock, in `tests/native/nice/auto.rs`. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../browser/harness";
import { ON_ONE_THREAD, User } from "../browser/program";
import { serverOfLongFields } from "../formats/samples";

test("it finishes a server's base in both modes, nice-only first", async () => {
  await using user = new User();
  await using server = await serve("--base=10", "--stay", "--confirm=none");
  const run = user.start(
    "nice",
    "Auto",
    "--until-done",
    "--json",
    `--api-base=${server.url}`,
    ...ON_ONE_THREAD,
  );
  const { code, log } = await run.ended();
  assert.equal(code, 0, log);
  const results = run.events().filter(({ event }) => event === "result");
  assert.deepEqual(
    results.map(({ size, bins }) => [size, bins.length]),
    [
      ["53", 0],
      ["53", 10],
    ],
  );
  const { accepted, searched, nice, lifetime } = run.events().at(-1);
  assert.deepEqual([accepted, searched, nice.length, lifetime.searched], [2, 106, 1, "53"]);
});

test("a field of the public search's size is too long for a thread, and is claimed only once", async () => {
  await using upstream = await serverOfLongFields();
  await using user = new User();
  for (const expected of [["niceonly", "detailed"], ["detailed"]]) {
    const run = user.start("nice", "auto", "--json", `--api-base=${upstream.url}`, ...ON_ONE_THREAD);
    const { code, log } = await run.ended();
    assert.equal(code, 0, log);
    assert.deepEqual(upstream.claims.splice(0), expected);
    const { auto, accepted } = run.events().at(-1);
    assert.deepEqual([auto.mode, auto.reason, accepted], ["detailed", "too-long", 1]);
    assert.match(auto.why, /would take about \d+ (minutes|hours)/);
  }
});
