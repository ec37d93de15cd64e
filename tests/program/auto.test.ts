/** The mode `auto`, with real devices. Its turns are tested on a fake clock, in `tests/native/nice/auto.rs`. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { listen, serve } from "../browser/harness";
import { ON_ONE_THREAD, User } from "../browser/program";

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
  const claims = [];
  await using upstream = await listen((request, response) => {
    const claim = (base, start, size) => {
      claims.push(request.url);
      const range = `"range_start":${start},"range_end":${start + size},"range_size":${size}`;
      response.end(`{"claim_id":${claims.length},"base":${base},${range}}`);
    };
    if (request.url === "/claim/niceonly") claim(62, 4473156762334864396992n, 10n ** 17n);
    else if (request.url === "/claim/detailed") claim(40, 2n * 10n ** 12n, 10n ** 7n);
    else if (request.url === "/submit") response.end('"OK"');
    else response.writeHead(404).end('{"error":"not_found"}');
  });
  await using user = new User();
  for (const expected of [["/claim/niceonly", "/claim/detailed"], ["/claim/detailed"]]) {
    const run = user.start("nice", "auto", "--json", `--api-base=${upstream.url}`, ...ON_ONE_THREAD);
    const { code, log } = await run.ended();
    assert.equal(code, 0, log);
    assert.deepEqual(claims.splice(0), expected);
    const { auto, accepted } = run.events().at(-1);
    assert.deepEqual([auto.mode, auto.reason, accepted], ["detailed", "too-long", 1]);
    assert.match(auto.why, /about \d+ hours/);
  }
});
