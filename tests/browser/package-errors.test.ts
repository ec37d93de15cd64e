/** Each mistake in setting up a site gives an error of its own, which names the cure. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, listen, openPage, untilText } from "./harness";
import { hostPackage, start, untilError, untilNoWorkers } from "./package-rig";

const SCRIPTS = "script-src 'self' 'wasm-unsafe-eval'";

test("errors name the cure", { concurrency: 2 }, async (t) => {
  await using browser = await launch({ webGpu: false });
  await using withoutCors = await listen((_, response) => response.end("{}"));
  const server = withoutCors.url;
  const external = { entry: "/external.js", pages: { "/empty.js": "" } };

  const failsToRun = ([what, code, cure, { entry, options, ...hosting }]) =>
    t.test(what, async () => {
      await using site = await hostPackage(hosting);
      await using page = await openPage(browser, site.url);
      await start(page, { server, ...options }, entry);
      const error = await untilError(page);
      assert.equal(error.code, code, error.message);
      assert.match(error.message, cure);
      await untilNoWorkers(page);
    });
  const runs = [
    [
      "a worker that never answers",
      "worker-blocked",
      /silent.*empty\.js is the package's worker\.js/,
      { ...external, options: { workerUrl: "/empty.js" } },
    ],
    [
      "a policy against blob workers",
      "worker-blocked",
      /blob: to worker-src.*lendwatt\/external/,
      { policy: SCRIPTS },
    ],
    [
      "a policy against wasm",
      "wasm-blocked",
      /'wasm-unsafe-eval' to script-src/,
      { policy: "script-src 'self' blob:" },
    ],
    [
      "a policy against the server",
      "server-blocked",
      new RegExp(`${server} to connect-src`),
      { policy: "connect-src 'self'" },
    ],
    [
      "a policy against fetching the wasm",
      "wasm-blocked",
      /Content-Security-Policy forbids it.* to connect-src/,
      { ...external, policy: `connect-src ${server}` },
    ],
    [
      "a missing worker",
      "worker-blocked",
      /nowhere\.js/,
      { ...external, options: { workerUrl: "/nowhere.js" } },
    ],
    [
      "missing wasm",
      "wasm-blocked",
      /no such file.*wasmUrl/,
      { ...external, options: { wasmUrl: "/nowhere.wasm" } },
    ],
    [
      "a page in place of the wasm",
      "failed",
      /index\.html is not WebAssembly/,
      { ...external, options: { wasmUrl: "/index.html" } },
    ],
    ["a server without CORS", "cors", /Access-Control-Allow-Origin/, {}],
  ].map(failsToRun);

  // The test answers these pages' requests itself, so that their names are never looked up.
  const isRefused = ([what, origin, code, cure, options, entry = "/lendwatt.js"]) =>
    t.test(what, async () => {
      await using page = await browser.newPage();
      await page.route("**", (route) => {
        const { pathname } = new URL(route.request().url());
        return route.fulfill(
          pathname === "/" ? { contentType: "text/html", body: "" } : { path: `lib${pathname}` },
        );
      });
      await page.goto(origin);
      const [isTyped, ...error] = await page.evaluate(`import("${entry}").then((it) =>
        it.createContributor({ workload: "nice", ...${JSON.stringify(options)} })
          .catch((error) => [error instanceof it.LendwattError, error.code, error.message]))`);
      assert.deepEqual([isTyped, error[0]], [true, code]);
      assert.match(error[1], cure);
    });
  const refusals = [
    ["mixed content", "https://site.test", "mixed-content", /behind HTTPS/, { server: "http://server.test" }],
    [
      "WebGPU on an insecure origin",
      "http://site.test",
      "insecure-origin",
      /HTTPS or from localhost/,
      { backend: "webgpu" },
    ],
    [
      "a worker on another origin",
      "https://site.test",
      "bad-options",
      /page's own origin/,
      { workerUrl: "https://cdn.test/worker.js" },
      "/external.js",
    ],
    [
      "files for the self-contained entry",
      "https://site.test",
      "bad-options",
      /lendwatt\/external/,
      { wasmUrl: "/a.wasm" },
    ],
    [
      "mining with lendwatt/nice",
      "https://site.test",
      "bad-options",
      /must be "nice".*load lendwatt\.js in place of nice\.js/,
      { workload: "quantus" },
      "/nice.js",
    ],
  ].map(isRefused);
  await Promise.all([...runs, ...refusals]);

  await t.test("an old browser", async () => {
    await using site = await hostPackage();
    for (const [age, lack] of [
      ["WebAssembly.validate = () => false", /no WebAssembly SIMD/],
      ["delete globalThis.WebAssembly", /no WebAssembly SIMD/],
      ["delete AbortSignal.any", /no AbortSignal.any/],
    ]) {
      await using page = await openPage(browser, site.url);
      await page.evaluate(
        `${age}; delete URL.canParse; delete URL.parse; delete String.prototype.toWellFormed`,
      );
      const codes = await page.evaluate(`Promise.all([
        lendwatt.createContributor({ workload: "nice" }),
        lendwatt.scan({ workload: "nice", base: 10, start: 47, size: 53 }),
      ].map((call) => call.catch(({ code }) => code)))`);
      assert.deepEqual(codes, ["unsupported-browser", "unsupported-browser"], age);
      await page.evaluate(`document.body.append(document.createElement("lendwatt-widget"))`);
      await untilText(page, "#error", lack);
    }
  });
});
