/** The package reads an option as the Rust does. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { checkName } from "../../www/nice/options";
import { checkComfort } from "../../www/package/options";

const verdicts = JSON.parse(readFileSync("tests/vectors/options.json", "utf8"));

for (const [option, check] of Object.entries({
  intensity: (intensity) => checkComfort({ intensity }).pace.intensity,
  threads: (threads) => checkComfort({ threads }).pace.threads,
  username: checkName,
})) {
  test(option, () => {
    assert.ok(verdicts[option].length > 5);
    for (const [text, value] of verdicts[option]) {
      if (value === null) assert.throws(() => check(text), { code: "bad-options" }, text);
      else assert.equal(check(text), value, text);
    }
  });
}
