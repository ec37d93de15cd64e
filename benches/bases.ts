/** Whole bases beside `bench`. The work is in bases.py, which a machine without Node can run too. */

import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { PROGRAM } from "../tests/browser/harness";
import { nativeBench } from "./figures";

export async function bases(): Promise<void> {
  const hasGpu = nativeBench("nice-midout", "--seconds=0.1").backend !== "cpu";
  const folder = mkdtempSync(join("target", "bases-"));
  const last = hasGpu ? [] : ["--last=40"];
  execFileSync("python3", ["benches/bases.py", PROGRAM, folder, ...last], { stdio: "inherit" });
}
