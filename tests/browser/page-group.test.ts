/** The group's panel, on a server that says what the test has it say. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, listen, openPage, serve, untilText } from "./harness";

const inBase = (base, more) => ({
  mode: "detailed",
  base,
  finished: false,
  size: "1000",
  searched: "500",
  confirmed: "125",
  map: [],
  active: [],
  rate: 0,
  seconds_left: null,
  best: [],
  ...more,
});

test("the panel follows the group from base to base, and announces each end", async () => {
  await using browser = await launch({ webGpu: false });
  await using site = await serve();
  let bases = [inBase(20, { active: ["ada"] })];
  await using group = await listen(({ url }, response) => {
    const headers = { "content-type": "application/json", "access-control-allow-origin": "*" };
    response.writeHead(url === "/progress" ? 200 : 404, headers).end(JSON.stringify(bases));
  });
  await using page = await openPage(browser, `${site.url}/?server=${group.url}`);
  const refresh = async (next, facts) => {
    bases = next;
    await page.dispatchEvent("#progress", "toggle");
    await untilText(page, "#progress-facts", facts);
  };
  const shown = async () => [
    await page.inputValue("#progress-base"),
    await page.textContent("#progress-news"),
  ];

  await page.click("#progress summary");
  await untilText(page, "#progress-facts", /ada/);
  assert.doesNotMatch(await page.textContent("#progress-facts"), /Rate/);

  const finished = { finished: true, searched: "1000" };
  await refresh(
    [inBase(20, finished), inBase(22, { active: ["bob"], rate: 40 })],
    /40 numbers a second.*bob/,
  );
  assert.deepEqual(await shown(), ["22", "Base 20 is finished. Confirmed by a second search: 12.5%."]);

  // A visitor who looks at another base is left there.
  await page.selectOption("#progress-base", "20");
  await refresh([inBase(20, { ...finished, active: ["cy"] }), inBase(22, finished), inBase(23)], /cy/);
  assert.deepEqual(await shown(), ["20", "Base 22 is finished. Confirmed by a second search: 12.5%."]);
});
