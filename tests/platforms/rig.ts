/** What `./x package all` leaves in release/, and what each of those programs must do. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../browser/embedding-rig";
import { assertStoredRowsAreRight } from "../browser/harness";
import { ON_ONE_THREAD } from "../browser/program";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

export function unpack(target) {
  const [place, name] = [temporaryFolder(), `lendwatt-${version}-${target}`];
  if (target.includes("windows")) execFileSync("unzip", ["-q", `release/${name}.zip`, "-d", place.path]);
  else execFileSync("tar", ["-xzf", `release/${name}.tar.gz`, "-C", place.path]);
  return { ...place, folder: join(place.path, name) };
}

export async function passesSelfTest(user, kernel, ...options) {
  const { passed, results } = await user.ask("selftest", ...options);
  assert.ok(passed);
  const workloads = results
    .filter((row) => row.kernel?.startsWith(kernel) && row.result === "passed")
    .map(({ workload }) => workload);
  assert.deepEqual([...new Set(workloads)], ["nice-detailed", "nice-only", "nice-midout", "quantus"]);
}

export async function servesItselfAField(user) {
  const server = await user.serve("--field-size=1e5");
  assert.match(await (await fetch(server.url)).text(), /<title>Lendwatt/);
  const { code, log } = await user.run("nice", "--api-base", server.url, ...ON_ONE_THREAD);
  assert.equal(code, 0, log);
  await assertStoredRowsAreRight({ results: async () => (await fetch(`${server.url}/results`)).json() }, 1);
}
