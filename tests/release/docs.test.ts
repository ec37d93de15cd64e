/** The README and docs/, against the files and the flags that there are. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PROGRAM } from "../browser/harness";

const DOCS = readdirSync("docs", { recursive: true }).flatMap((file) =>
  file.endsWith(".md") ? `docs/${file}` : [],
);
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "SECURITY.md",
  "tests/formats/README.md",
  ...DOCS,
];
const FLAG = /(?<![\w-])--[a-z][a-z\d-]*/g;
/** Other programs' commands, Chromium's flags, and the widget's CSS properties. */
const NOT_OURS =
  /\b(cargo|npm|npx|node|caddy|systemctl|sbatch|docker|kubectl) -?-?[a-z][^`\n|]*|--enable-[\w-]+|--lendwatt-[\w-]*/g;

const read = (file) => readFileSync(file, "utf8");
const prose = (file) => read(file).replace(/^```[\s\S]*?^```/gm, "");
const flagsIn = (text) => text.match(FLAG) ?? [];
const say = (...words) => execFileSync(PROGRAM, words, { encoding: "utf8" });

/** As GitHub makes them. */
function anchors(file) {
  const headings = prose(file).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function helpFrom(...command) {
  const help = say(...command, "--help");
  const below = help.match(/^Commands:\n(.+\n)+/m)?.[0].match(/(?<=^ {2})(?!help)[a-z-]+/gm) ?? [];
  return help + below.map((name) => helpFrom(...command, name)).join("");
}

test("every relative link and anchor resolves, and the README links to every page", () => {
  const links = PAGES.flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  const isBroken = ({ file, anchor }) => !existsSync(file) || (anchor && !anchors(file).includes(anchor));
  assert.deepEqual(links.filter(isBroken), []);
  const isListed = (doc) => links.some(({ page, file }) => page === "README.md" && file === doc);
  assert.deepEqual(DOCS.filter(isListed), DOCS);
});

test("every flag in the docs is in the program's help, and the other way round", () => {
  const offered = new Set(flagsIn(helpFrom()));
  const lines = [...PAGES, "docs/lendwatt.service"].flatMap((page) => read(page).split("\n"));
  // Upstream's flags that are only tolerated are hidden from the help, though not from the completions.
  const tolerated = new Set(flagsIn(say("completions", "bash")));
  const isKnown = (flag, line) => offered.has(flag) || (tolerated.has(flag) && line.includes("Ignored"));
  const unknown = lines.flatMap((line) =>
    flagsIn(line.replace(NOT_OURS, "")).filter((it) => !isKnown(it, line)),
  );
  assert.deepEqual(unknown, []);

  const documented = new Set(flagsIn(lines.join("\n")));
  assert.deepEqual(
    [...offered].filter((flag) => !documented.has(flag)),
    [],
  );
});
