/** The packed package, installed outside the checkout, under each common set-up. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import * as vite from "vite";
import webpack from "webpack";
import { copyExample, documentedPolicies, host, install, run, temporaryFolder } from "./embedding-rig";
import { assertStoredRowsAreRight, click, launch, serve, untilAccepted } from "./harness";

const XZ_IN_BASE64 = /\/Td6WFoA[^"]+/;

const tool = (name) => resolve("node_modules/.bin", name);
const gzipped = (bytes) => gzipSync(bytes).length;

async function underViteDev(root) {
  const server = await vite.createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  await server.listen();
  return { url: server.resolvedUrls.local[0], [Symbol.asyncDispose]: () => server.close() };
}

async function builtByVite(root, hosting) {
  await vite.build({ root, logLevel: "error" });
  return host(join(root, "dist"), hosting);
}

async function builtByWebpack(root, hosting) {
  const stats = await promisify(webpack)({
    mode: "production",
    context: root,
    entry: "./main.js",
    output: { path: join(root, "dist") },
  });
  assert.deepEqual(stats.compilation.errors, []);
  cpSync(join(root, "index.html"), join(root, "dist/index.html"));
  return host(join(root, "dist"), hosting);
}

test("the packed package", async (t) => {
  using project = temporaryFolder();
  const packed = await run(
    ".",
    "npm",
    "pack",
    "--json",
    "--ignore-scripts",
    "--pack-destination",
    project.path,
  );
  const tarball = join(project.path, JSON.parse(packed)[0].filename);
  await install(project.path, tarball);
  const installed = (file) => readFileSync(join(project.path, "node_modules/lendwatt", file), "utf8");

  await t.test("depends on nothing", () => {
    const names = readdirSync(join(project.path, "node_modules")).filter((name) => !name.startsWith("."));
    assert.deepEqual(names, ["lendwatt"]);
  });
  for (const name of ["react", "react-dom", "@types"]) {
    symlinkSync(resolve("node_modules", name), join(project.path, "node_modules", name));
  }

  await t.test("satisfies publint and attw", async () => {
    await run(".", tool("publint"), "run", tarball, "--strict");
    const files = ["--exclude-entrypoints", "worker.js", "lendwatt.wasm"];
    await run(".", tool("attw"), tarball, "--profile", "esm-only", "--no-definitely-typed", ...files);
  });

  await t.test("has types that hold in a strict project", async () => {
    copyExample("react", join(project.path, "typed"), "/");
    writeFileSync(
      join(project.path, "typed/uses.ts"),
      `import { createContributor, LendwattError, scan } from "lendwatt";
      const miner = await createContributor({ workload: "quantus" });
      miner.addEventListener("status", ({ detail }) => detail.shares.accepted);
      miner.addEventListener("error", ({ detail }) => detail instanceof LendwattError && detail.code === "cors");
      (await scan({ workload: "nice", base: 10, start: 47n, size: "53" })).bins;
      document.createElement("lendwatt-widget").addEventListener("status", ({ detail }) => detail.rate);
      // @ts-expect-error
      (await scan({ workload: "nice", mode: "niceonly", base: 10, start: 47, size: 53 })).bins;
      // @ts-expect-error
      createContributor({ workload: "nice", pool: "/" });`,
    );
    writeFileSync(
      join(project.path, "typed/without-mining.ts"),
      `import { createContributor } from "lendwatt/nice";
      // @ts-expect-error
      createContributor({ workload: "quantus" });`,
    );
    const strict = "--noEmit --strict --jsx react-jsx --target es2022 --module nodenext".split(" ");
    await run(project.path, tool("tsc"), ...strict, "typed/uses.ts");
    await run(project.path, tool("tsc"), ...strict, "typed/without-mining.ts", "typed/Contribute.tsx");
  });

  await t.test("does nothing when a server imports it", async () => {
    const script = `const globals = () => Reflect.ownKeys(globalThis).length, before = globals();
      for (const entry of ["lendwatt", "lendwatt/nice", "lendwatt/external"]) {
        const { createContributor } = await import(entry);
        console.log((await createContributor({ workload: "nice", server: "localhost" })).status.state);
      }
      console.log(globals() - before);`;
    assert.equal(
      await run(project.path, "node", "--input-type=module", "-e", script),
      "idle\nidle\nidle\n0\n",
    );
  });

  await t.test("can be imported where there are no streams, as in a site's unit tests", async () => {
    const script = `delete globalThis.ReadableStream; console.log(typeof (await import("lendwatt")).scan);`;
    assert.equal(await run(project.path, "node", "--input-type=module", "-e", script), "function\n");
  });

  await t.test("keeps within its sizes", () => {
    for (const [entry, limit] of [
      ["nice", 540_000],
      ["lendwatt", 650_000],
    ]) {
      for (const file of [`lib/${entry}.js`, `lib/${entry}.global.js`]) {
        const size = gzipped(installed(file));
        assert.ok(size < limit, `${file} is ${size} bytes gzipped`);
      }
    }
  });

  await t.test("has no mining in lendwatt/nice, the wasm included", () => {
    const miningWords = (file) => {
      const [packed] = installed(file).match(XZ_IN_BASE64);
      const wasm = execFileSync("xz", ["--decompress"], {
        input: Buffer.from(packed, "base64"),
        encoding: "latin1",
        maxBuffer: Infinity,
      });
      const words = /quantus|poseidon|\bmin(ing|ers?)\b|\bnonce|payee|stratum|hashes/i;
      return [installed(file).replace(packed, ""), wasm].map((it) => it.match(words)?.[0]);
    };
    assert.ok(miningWords("lib/lendwatt.js").every(Boolean));
    assert.deepEqual(miningWords("lib/nice.js"), [undefined, undefined]);
    assert.deepEqual(miningWords("lib/nice.global.js"), [undefined, undefined]);
  });

  await using browser = await launch({ webGpu: false });
  let sites = 0;

  /** `publish` is given a folder that holds the example, and the server's URL. */
  const takesAField = (name, example, publish) =>
    t.test(`takes a field from click to accepted ${name}`, async () => {
      await using server = await serve("--field-size=1e5");
      const root = join(project.path, `site-${++sites}`);
      copyExample(example, root, server.url);
      symlinkSync(join(project.path, "node_modules"), join(root, "node_modules"));
      await using site = await publish(root, server.url);

      await using page = await browser.newPage();
      page.context().setDefaultTimeout(120_000);
      await page.goto(site.url);
      await page.getByRole("button", { name: "Start", disabled: false }).waitFor();
      assert.deepEqual(page.workers(), []);
      await click(page, "Start");
      await page
        .context()
        .waitForEvent("requestfinished", (it) => it.url().endsWith("/submit") && it.method() === "POST");
      await click(page, "Stop");
      await assertStoredRowsAreRight(server, 1);
    });
  const importing = (entry, publish) => (root, server) => {
    writeFileSync(join(root, "main.js"), `import "${entry}";`);
    return publish(root, entry.endsWith("external") ? { policy: documentedPolicies(server).external } : {});
  };

  await takesAField("in plain HTML, under the manual's policy", "html", (root, server) =>
    host(root, { policy: documentedPolicies(server).selfContained }),
  );
  await takesAField("from a script tag on a second origin", "script-tag", async (root) => {
    const cdn = await host(root);
    t.after(() => cdn[Symbol.asyncDispose]());
    const html = readFileSync(join(root, "index.html"), "utf8").replace(
      "./node_modules",
      `${cdn.url}/node_modules`,
    );
    return host(root, { pages: { "/index.html": html } });
  });
  await takesAField("under a strict policy", "strict-csp", (root, server) =>
    host(root, { policy: documentedPolicies(server).external }),
  );
  await takesAField("under Vite's dev server", "vite", underViteDev);
  await takesAField("built by Vite", "vite", (root) => builtByVite(root));
  await takesAField("built by Vite with external files", "vite", importing("lendwatt/external", builtByVite));
  await takesAField("built by webpack", "vite", importing("lendwatt", builtByWebpack));
  await takesAField(
    "built by webpack with external files",
    "vite",
    importing("lendwatt/external", builtByWebpack),
  );
  await takesAField("in React's strict mode", "react", underViteDev);
});

test("dist/ works under a sub-path of a static host, pointed at any server", async () => {
  await using server = await serve("--field-size=1e5");
  const policy = `${documentedPolicies(server.url).selfContained}; style-src 'self'; img-src data:`;
  await using site = await host("dist", { under: "/tools/lendwatt", policy });
  await using browser = await launch({ webGpu: false });
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.addInitScript("globalThis.__name = (named) => named");
  const bodies = [];
  page.on("response", (reply) => reply.url().startsWith(site.url) && reply.ok() && bodies.push(reply.body()));
  await page.goto(`${site.url}/tools/lendwatt/?server=${server.url}`);
  await click(page, "Start");
  await untilAccepted(page, 1);
  await click(page, "Stop");
  await assertStoredRowsAreRight(server, 1);

  const size = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipped(body), 0);
  assert.ok(size > 200_000 && size < 680_000, `the site is ${size} bytes gzipped`);
});

test("the manual's examples are the files in examples/", () => {
  const manual = readFileSync("docs/embedding.md", "utf8");
  const blocks = [...manual.matchAll(/^(.*)\n\n```(?:html|js|tsx)\n([^`]*)```/gm)];
  assert.ok(blocks.length >= 5);
  for (const [, caption, code] of blocks) {
    assert.equal(code, readFileSync(caption.match(/\(\.\.\/(examples\/[^)]+)\):$/)[1], "utf8"), caption);
  }
});
