// npm runs this before it packs, and when it installs from a git URL. On Windows it has no shell that can run ./x.

import { spawnSync } from "node:child_process";

if (process.platform === "win32") {
  console.error(
    "Lendwatt's package is built by bash scripts, which npm cannot run on Windows. " +
      "Install lendwatt-VERSION.tgz from a release, or run npm inside WSL.",
  );
  process.exit(1);
}
process.exit(spawnSync("./x", ["lib"], { stdio: "inherit" }).status ?? 1);
