/** Compresses standard input with Zstandard, whose long window sees the code that each workload repeats. */

import { readFileSync } from "node:fs";
import { compress, init } from "@bokuweb/zstd-wasm";

const BEST_LEVEL = 19;

await init();
process.stdout.write(compress(readFileSync(0), BEST_LEVEL));
