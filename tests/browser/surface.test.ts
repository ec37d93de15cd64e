/** Everything that the package offers by name. A later release may add to these lists, and must take nothing away. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { launch, openPage, serve } from "./harness";
import { hostPackage, start, untilStatus } from "./package-rig";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const words = (...texts) => texts.join(" ").split(/\s+/).sort();

const NICE = {
  values:
    "createContributor scan bench probe lifetimeTotals dailyTotals keptFinds unsentResults LendwattError",
  types: `Workload Contributor ContributorOptions Comfort DeviceOptions Status Result Totals ErrorCode
    BenchOptions BenchResult ProbeOptions ProbeResult TaskOptions TaskStatus WidgetElement
    MidoutScanOptions MidoutScanResult
    NiceMode NiceStatus NiceScanOptions NiceScanResult AcceptedField Find UnsentResults`,
};
const FULL = {
  values: `${NICE.values} miningTerms`,
  types: `${NICE.types} MiningTerms QuantusStatus QuantusScanOptions QuantusScanResult AcceptedShare`,
};

function declaredNames(file) {
  return [
    ...readFileSync(file, "utf8").matchAll(/^export (?:\*|(?:type )?\{(.*)\}) from "(.*)\.js";$/gm),
  ].flatMap(
    ([, names, from]) =>
      names?.match(/\b(?!type\b)\w+/g) ?? declaredNames(join(dirname(file), `${from}.d.ts`)),
  );
}

test("the entry points", () => {
  const names = [".", "./nice", "./external", "./worker.js", "./lendwatt.wasm", "./package.json"];
  assert.deepEqual(Object.keys(exports), names);
});

for (const [entry, { values, types }] of [
  [".", FULL],
  ["./external", FULL],
  ["./nice", NICE],
]) {
  test(`the exports of ${join("lendwatt", entry)}`, async () => {
    assert.deepEqual(Object.keys(await import(`../../${exports[entry].default}`)), words(values));
    assert.deepEqual(declaredNames(exports[entry].types).sort(), words(values, types));
  });
}

test("in a browser", { timeout: 240_000 }, async (t) => {
  await using server = await serve("--field-size=1e5");
  await using site = await hostPackage();
  await using browser = await launch({ webGpu: false });
  const page = await openPage(browser, site.url);

  await t.test("the script tags' global", async () => {
    for (const [name, { values }] of Object.entries({ lendwatt: FULL, nice: NICE })) {
      await page.addScriptTag({ url: `/${name}.global.js` });
      assert.deepEqual(await page.evaluate("Object.keys(Lendwatt).sort()"), words(values));
    }
  });

  await t.test("the widget's attributes", async () => {
    const options = `workload server username mode pool intensity threads backend worker-url wasm-url
      allow-software keep-awake pause-on-battery pause-when-hidden`;
    const texts = words(`title about destination start stop retry try-now intensity battery rate work accepted
      idle starting checking searching waiting paused finishing stopped`).map((name) => `text-${name}`);
    assert.deepEqual(
      await page.evaluate(`customElements.get("lendwatt-widget").observedAttributes.toSorted()`),
      words(options, ...texts),
    );
  });

  for (const [workload, ownStatus, result] of [
    [
      "nice",
      "searched accepted unsent refused noWork field histogram best nice",
      "base start size bins numbers",
    ],
    ["quantus", "hashes shares secondsPerShare upstreamRefusal", "header nonce forwarded"],
  ]) {
    await t.test(`the fields of the events for ${workload}`, async () => {
      await start(page, { workload, server: server.url, threads: 1 });
      const accepted = await page.evaluate(`new Promise((resolve) =>
        contributor.addEventListener("result", ({ detail }) => resolve(detail)))`);
      const status = await untilStatus(page, ({ device, lifetime }) => device && lifetime);
      await page.evaluate("contributor.stop()");

      const fields = (value) => Object.keys(value).sort();
      assert.deepEqual(fields(accepted), words(result));
      assert.deepEqual(
        fields(status),
        words("state message reason canTryNow notices device rate lifetime", ownStatus),
      );
      assert.deepEqual(fields(status.device), words("backend device kernel"));
      assert.deepEqual(fields(status.lifetime), words("searched accepted"));
      assert.ok(!Object.values(status).includes(undefined), "the engine gives every field");
    });
  }
});
