/** The Dockerfile, built and run by buildah. A Debian that mmdebstrap made stands in for the registry's. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ON_ONE_THREAD, Run, User } from "../browser/program";

const UID = 10001;
const MOST_ADDED_BYTES = 100e6;

/** The program's process, among those that descend from this one. */
function programBelow(pid) {
  if (readFileSync(`/proc/${pid}/comm`, "utf8") === "lendwatt\n") return pid;
  const childrenOf = (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [];
  return readdirSync(`/proc/${pid}/task`).flatMap(childrenOf).map(Number).map(programBelow).find(Boolean);
}

test("the image is small, is not root, keeps its work in its volume, and saves on SIGTERM", async () => {
  await using user = new User();
  const storage = ["--storage-driver=vfs", `--root=${user.home}/images`, `--runroot=${user.home}/run`];
  const buildah = (...words) => execFileSync("buildah", [...storage, ...words], { encoding: "utf8" }).trim();
  const bytesIn = (container) =>
    Number.parseInt(execFileSync("du", ["-sb", buildah("mount", container)]), 10);

  const debian = buildah("from", "scratch");
  buildah("add", debian, process.env.DEBIAN_IMAGE);
  buildah("commit", "--quiet", debian, "localhost/debian");
  const base = "--build-arg=BASE=localhost/debian";
  buildah("build", "--quiet", "--isolation=chroot", "--pull-never", base, "--tag=lendwatt", ".");

  const { config } = JSON.parse(buildah("inspect", "--type=image", "lendwatt")).OCIv1;
  assert.deepEqual(config.Volumes, { "/data": {} });
  assert.ok(config.Env.includes("NVIDIA_VISIBLE_DEVICES=all"));
  assert.ok(config.Env.includes("NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics"));
  const container = buildah("from", "--pull-never", "lendwatt");
  const added = bytesIn(container) - bytesIn(debian);
  assert.ok(added < MOST_ADDED_BYTES, `${added} bytes`);

  // Buildah gives the container a volume of its own, as Docker does.
  const inImage = ["run", "--isolation=chroot", container, "--", ...config.Entrypoint];
  assert.match(buildah(...inImage, ...config.Cmd), /Usage: lendwatt/);

  const search = ["base", "search", "30", "--mode=detailed", "--out=parts", ...ON_ONE_THREAD];
  await using slow = new Run(["buildah", ...storage, ...inImage, ...search, "--intensity=1", "--json"]);
  await slow.until(({ piecesDone }) => piecesDone > 0);
  const program = programBelow(slow.child.pid);
  assert.equal(statSync(`/proc/${program}`).uid, UID);
  process.kill(program, "SIGTERM");
  assert.equal((await slow.ended()).code, 75);
  const { progress } = slow.events().findLast(({ event }) => event === "status");

  const events = buildah(...inImage, ...search, "--json")
    .split("\n")
    .map((line) => JSON.parse(line));
  const { searched } = events.findLast(({ event }) => event === "status");
  const [report] = JSON.parse(buildah(...inImage, "base", "report", "parts", "--json"));
  assert.deepEqual([report.complete, report.searched_twice], [true, "0"]);
  assert.ok(Math.abs(progress + searched / report.size - 1) < 1e-4);
  assert.match(buildah(...inImage, "finds"), /^30,/m);
  assert.deepEqual(readdirSync(join(buildah("mount", container), "data")), []);
});
