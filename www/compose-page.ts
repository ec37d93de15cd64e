/** Prints index.html with every workload's markup in its slots, so that the page is whole before any script runs. */

import { existsSync, readdirSync, readFileSync } from "node:fs";

const templates = readdirSync("www")
  .sort()
  .map((folder) => `www/${folder}/page/markup.html`)
  .filter((file) => existsSync(file))
  .flatMap((file) => [
    ...readFileSync(file, "utf8").matchAll(/<template data-slot="(.+?)">(.*?)<\/template>/gs),
  ]);

let page = readFileSync("index.html", "utf8");
for (const [, name, markup] of templates) {
  const slot = `<!-- slot: ${name} -->`;
  if (!page.includes(slot)) throw new Error(`index.html has no slot named "${name}".`);
  page = page.replace(slot, () => markup + slot);
}
// Trunk's link and the comments are only for the build.
process.stdout.write(page.replace(/<link data-trunk.*|<!--.*?-->/g, ""));
