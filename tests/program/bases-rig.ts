/** Searches, reads and forges part files, and runs the checker. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { crc32 } from "node:zlib";
import { temporaryFolder } from "../browser/embedding-rig";
import { ON_ONE_THREAD } from "../browser/program";

const tools = temporaryFolder();
after(() => tools[Symbol.dispose]());
const CHECKER = join(tools.path, "check-piece");
execFileSync("cc", ["-O2", "-Wall", "-Werror", "-o", CHECKER, "docs/check-piece.c"]);
export const check = (file, ...lines) => spawnSync(CHECKER, [file, ...lines], { encoding: "utf8" });

export const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
export const linesOf = (file) => readFileSync(file, "utf8").trimEnd().split("\n");
export const isPiece = (line) => /^\d/.test(line);
export const withoutChecksum = (line) => line.slice(0, line.lastIndexOf(" "));

/** Writes a file whose every checksum is right. */
export function seal(file, [header, ...texts]) {
  const line = (text, before) =>
    `${text} ${crc32(before + text)
      .toString(16)
      .padStart(8, "0")}\n`;
  writeFileSync(file, line(header, "") + texts.map((text) => line(text, header)).join(""));
}

export async function search(user, base, folder, ...options) {
  const out = join(user.home, folder);
  const ending = await user.run("base", "search", String(base), `--out=${out}`, ...ON_ONE_THREAD, ...options);
  assert.equal(ending.code, 0, ending.log);
  return { ...ending, out };
}

/** Changes a file as a faulty search would have written it. */
export const forge = (file, change) => seal(file, linesOf(file).map(withoutChecksum).map(change));

export async function report(user, ...folders) {
  const { code, output } = await user.run("base", "report", ...folders, "--json");
  const bases = JSON.parse(output);
  assert.equal(code, bases.every(({ complete }) => complete) ? 0 : 1);
  return bases;
}
