/** What `./x package` leaves in release/, each unpacked outside the checkout and put to its main job. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { copyExample, host, install, run, temporaryFolder } from "../browser/embedding-rig";
import { assertStoredRowsAreRight, click, launch, serve } from "../browser/harness";
import { eventually, Run } from "../browser/program";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const NOTICES = "THIRD-PARTY-NOTICES.txt";

async function unpack(name, into) {
  await run(into, "tar", "-xzf", resolve("release", `${name}.tar.gz`));
  assert.deepEqual(readdirSync(into), [name]);
  return join(into, name);
}

function assertHasLicences(folder, notices, libraries) {
  for (const file of ["LICENSE-MIT", "LICENSE-APACHE"]) assert.ok(existsSync(join(folder, file)), file);
  const text = readFileSync(join(folder, notices), "utf8");
  for (const library of libraries) assert.match(text, new RegExp(`^={8} (.*, )?${library}(,|$)`, "m"));
}

async function contributeOneField(url) {
  await using browser = await launch({ webGpu: false });
  const page = await browser.newPage();
  page.context().setDefaultTimeout(120_000);
  await page.goto(url);
  const isSubmission = (request) => request.method() === "POST" && request.url().endsWith("/submit");
  await Promise.all([page.context().waitForEvent("requestfinished", isSubmission), click(page, "Start")]);
}

test("the native archive serves its page, and gets fields accepted from it and from itself", async (t) => {
  using place = temporaryFolder();
  const target = (await run(".", "rustc", "--print", "host-tuple")).trim();
  const folder = await unpack(`lendwatt-${version}-${target}`, place.path);
  assertHasLicences(folder, NOTICES, ["ring", "wasm-bindgen", "uplot"]);
  for (const file of ["README.md", "docs/lendwatt.service"]) assert.ok(existsSync(join(folder, file)), file);

  const program = join(folder, "lendwatt");
  assert.equal(await run(folder, program, "--version"), `lendwatt ${version}\n`);
  assert.ok(!readFileSync(program).includes(resolve("dist")), "the page is read from the checkout");

  // With no variables, it can lean on nothing that `./x` has set up.
  const bare = { cwd: folder, env: { HOME: place.path }, signal: t.signal };
  const start = (words) =>
    spawn(program, words.split(" "), { ...bare, stdio: ["ignore", "pipe", "inherit"] });
  const server = start("serve --json --listen 0 --field-size 1e5");
  const exited = once(server, "exit");
  try {
    const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
    const { url } = JSON.parse(line);
    const results = async () => (await fetch(`${url}/results`)).json();

    const client = start(`nice --api-base ${url} -u native --backend cpu --priority normal -l error`);
    assert.deepEqual(await once(client, "exit"), [0, null]);
    await contributeOneField(url);
    const [first, second] = await assertStoredRowsAreRight({ results }, 2);
    assert.deepEqual([first.username, second.username], ["native", "anonymous"]);
  } finally {
    server.kill();
    await exited;
  }
});

test("a double-click on Linux opens the app's page", { skip: process.platform !== "linux" }, async () => {
  using place = temporaryFolder();
  const target = (await run(".", "rustc", "--print", "host-tuple")).trim();
  const launcher = join(await unpack(`lendwatt-${version}-${target}`, place.path), "Lendwatt App");
  assert.equal(readFileSync(launcher).toString("latin1", 1, 4), "ELF", "GNOME's Files runs nothing else");

  const browser = join(place.path, "browser");
  writeFileSync(browser, '#!/bin/sh\necho "$1" >"$0.new" && mv "$0.new" "$0.url"\n', { mode: 0o755 });
  const noBus = `unix:path=${place.path}/bus`;
  const env = { HOME: place.path, PATH: process.env.PATH, BROWSER: browser, DBUS_SESSION_BUS_ADDRESS: noBus };
  await using app = new Run([launcher], { cwd: "/", env });
  await eventually(
    () => existsSync(`${browser}.url`),
    () => app.log,
  );
  assert.match(await (await fetch(readFileSync(`${browser}.url`, "utf8"))).text(), /<html data-app/);
});

test("the npm tarball installs and contributes", async () => {
  using project = temporaryFolder();
  await using server = await serve("--field-size=1e5");
  await install(project.path, resolve("release", `lendwatt-${version}.tgz`));
  assertHasLicences(join(project.path, "node_modules/lendwatt"), `lib/${NOTICES}`, ["wgpu", "idb-keyval"]);
  copyExample("script-tag", project.path, server.url);
  await using site = await host(project.path);
  await contributeOneField(site.url);
  await assertStoredRowsAreRight(server, 1);
});

test("the static site contributes from under a sub-path of a plain host", async () => {
  using place = temporaryFolder();
  await using server = await serve("--field-size=1e5");
  const name = `lendwatt-${version}-site`;
  assertHasLicences(await unpack(name, place.path), NOTICES, ["wgpu", "uplot"]);
  await using site = await host(place.path);
  await contributeOneField(`${site.url}/${name}/?server=${server.url}`);
  await assertStoredRowsAreRight(server, 1);
});
