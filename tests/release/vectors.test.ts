import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { generate } from "../vectors/generate";

test("the vector files hold what their generator works out", () => {
  for (const [path, text] of generate()) assert.ok(readFileSync(path, "utf8") === text, path);
});
