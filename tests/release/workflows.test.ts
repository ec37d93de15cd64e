/** What the GitHub workflows must have in common with the checkout, which actionlint cannot know. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const read = (file) => readFileSync(file, "utf8");
const workflows = readdirSync(".github/workflows").map((file) => read(`.github/workflows/${file}`));

test("the workflows use the Rust that the lints pass on", () => {
  const [, version] = read("Cargo.toml").match(/^rust-version = "(.*)"/m);
  const toolchains = workflows.join("").match(/(?<=rust-toolchain@).*/g);
  assert.deepEqual([...new Set(toolchains)], [`${version}.0`]);
});

test("a job in a container lets git use the checkout, which is another user's", () => {
  const jobs = workflows.flatMap((text) => text.split(/^ {2}(?=\w+:$)/m));
  const inContainers = jobs.filter((job) => job.includes("container:"));
  assert.notEqual(inContainers.length, 0);
  for (const job of inContainers) assert.match(job, /safe\.directory "\$PWD"[\s\S]*run: \.\/x /);
});
