/** Prints the licences of the libraries in a build, most of which ask for that. Its arguments go to `cargo tree`. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const BUNDLED_FROM_NPM = ["idb-keyval", "uplot", "xz-decompress"];
const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice)/i;

interface Library {
  name: string;
  version: string;
  license: string;
  /** Where its source is to be had. */
  repository: string | null;
  folder: string;
}

function cargo(...words: string[]): string {
  return execFileSync("cargo", [...words, "--locked"], { encoding: "utf8", maxBuffer: Infinity });
}

function crates(selection: string[]): Library[] {
  const tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never", ...selection);
  // Our own crates are followed by their paths, and so match nothing.
  const linked = new Set(tree.replaceAll(" (*)", "").split("\n"));
  const metadata = JSON.parse(cargo("metadata", "--format-version=1", "--all-features"));
  const known: (Omit<Library, "folder"> & { manifest_path: string })[] = metadata.packages;
  return known
    .filter(({ name, version }) => linked.has(`${name} v${version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

function npmPackage(name: string): Library {
  const folder = join("node_modules", name);
  const { version, license, homepage } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return { name, version, license, repository: homepage, folder };
}

function licenceTexts({ folder }: Library): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((file) => readFileSync(join(folder, file.name), "utf8").trim());
}

const libraries = [...crates(process.argv.slice(2)), ...BUNDLED_FROM_NPM.map(npmPackage)];
const usersOfText = new Map<string, string[]>();

console.log("Lendwatt is built with these libraries. The licence files that come with them follow.\n");
for (const library of libraries) {
  const { name, version, license, repository } = library;
  console.log(`${name} ${version} (${license}) ${repository ?? ""}`.trim());
  for (const text of licenceTexts(library)) usersOfText.set(text, [...(usersOfText.get(text) ?? []), name]);
}
for (const [text, users] of usersOfText) console.log(`\n======== ${users.join(", ")}\n\n${text}`);
