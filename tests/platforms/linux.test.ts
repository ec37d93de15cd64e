/** The x86-64 archive under the oldest glibc that it is for, and the Arm one under qemu. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { User } from "../browser/program";
import { passesSelfTest, servesItselfAField, unpack } from "./rig";

const vectors = (name) => JSON.parse(readFileSync(`tests/vectors/${name}.json`, "utf8")).cases;

test("x86-64 runs under glibc 2.17", async () => {
  using archive = unpack("x86_64-unknown-linux-gnu");
  const libraries = process.env.OLD_GLIBC;
  await using user = new User([
    join(libraries, "ld-linux-x86-64.so.2"),
    "--library-path",
    libraries,
    join(archive.folder, "lendwatt"),
  ]);
  await passesSelfTest(user, "simd", "--backend=cpu");
  await servesItselfAField(user);
});

test("Arm gives the known answers on NEON, and serves itself a field", async () => {
  using archive = unpack("aarch64-unknown-linux-gnu");
  await using user = new User(["qemu-aarch64", join(archive.folder, "lendwatt")]);
  await passesSelfTest(user, "simd-neon", "--backend=cpu");
  const scan = (workload, options) =>
    user.ask(
      "scan",
      workload,
      "--kernel=simd-neon",
      ...Object.entries(options).map(([name, value]) => `--${name}=${value}`),
    );
  for (const { base, start, size, bins, near_misses } of vectors("nice-detailed")) {
    const numbers = near_misses.map(([number, num_uniques]) => ({ number, num_uniques }));
    const found = await scan("nice", { base, start, size });
    assert.deepEqual(found, { ...found, kernel: "simd-neon", bins, numbers });
  }
  for (const { what, header, nonce, count, difficulty, hit_offsets } of vectors("quantus")) {
    const hit = (offset) => (BigInt(`0x${nonce}`) + BigInt(offset)).toString(16).padStart(128, "0");
    assert.deepEqual(
      (await scan("quantus", { header, nonce, count, difficulty })).hits,
      hit_offsets.map(hit),
      what,
    );
  }
  await servesItselfAField(user);
});
