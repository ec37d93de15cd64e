/** Git on Windows turns line ends into CRLF, which would break the scripts and the generated files' checks. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { temporaryFolder } from "../browser/embedding-rig";

test("a checkout with Windows' settings has the same bytes as any other", () => {
  using place = temporaryFolder();
  const git = (...words) => execFileSync("git", words, { encoding: "utf8" });
  for (const autocrlf of ["true", "false"])
    git("-c", `core.autocrlf=${autocrlf}`, "checkout-index", "--all", `--prefix=${place.path}/${autocrlf}/`);
  assert.equal(execFileSync("diff", ["-rq", "true", "false"], { cwd: place.path, encoding: "utf8" }), "");
});
