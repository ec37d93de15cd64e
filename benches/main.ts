/** Measures the figures in docs/performance.md. Run it with `./x bench [PART...]`. */

import { app } from "./app";
import { bases } from "./bases";
import { launchOnGpu } from "./chromium";
import { comfort } from "./comfort";
import { cpu } from "./cpu";
import { firstField } from "./first-field";
import { footprint } from "./footprint";
import { firefox, gpu } from "./gpu";
import { midout } from "./midout";
import { mining } from "./mining";
import { native } from "./native";
import { niceOnly } from "./nice-only";
import { parity } from "./parity";
import { penalty } from "./penalty";
import { relay } from "./relay";
import { server } from "./server";

const GROUPS = {
  cpu,
  gpu,
  firefox,
  native,
  mining,
  "nice-only": niceOnly,
  midout,
  parity,
  "first-field": firstField,
  bases,
  app,
  footprint,
  comfort,
  relay,
  server,
  penalty,
};

async function main(wanted: string[]): Promise<void> {
  const unknown = wanted.find((name) => !(name in GROUPS));
  if (unknown) throw new Error(`There is no benchmark "${unknown}", only ${Object.keys(GROUPS).join(", ")}.`);
  await using browser = await launchOnGpu();
  console.log(`Chromium ${browser.version()}`);
  for (const [name, measure] of Object.entries(GROUPS)) {
    if (wanted.length === 0 || wanted.includes(name)) await measure(browser);
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
