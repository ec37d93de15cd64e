/** The package, built on its user's machine. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { install, run, temporaryFolder } from "../browser/embedding-rig";

test("npm installs it from a git URL", async () => {
  using repository = temporaryFolder();
  using project = temporaryFolder();
  // The files as they are now, committed or not, so that the wasm that was just built is theirs.
  await run(repository.path, "git", "init", "--bare");
  const settings = [
    `--git-dir=${repository.path}`,
    "--work-tree=.",
    "-c",
    "user.name=test",
    "-c",
    "user.email=",
  ];
  const git = (...words) => run(".", "git", ...settings, ...words);
  await git("-c", "core.excludesFile=.git/info/exclude", "add", ".");
  await git("commit", "--no-gpg-sign", "--no-verify", "--message", "The working tree");

  await install(project.path, `git+file://${repository.path}`);
  for (const file of ["lendwatt.js", "nice.js", "external.js", "worker.js", "types/entries/lendwatt.d.ts"]) {
    const built = readFileSync(join(project.path, "node_modules/lendwatt/lib", file));
    assert.ok(built.equals(readFileSync(join("lib", file))), file);
  }
});
