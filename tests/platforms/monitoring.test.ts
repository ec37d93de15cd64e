/** The files in docs/monitoring, with a real Prometheus. Grafana itself is not run. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen } from "../browser/harness";
import { ADDRESS, eventually, ON_ONE_THREAD, Run, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";

const read = (name) => readFileSync(`docs/monitoring/${name}`, "utf8");
const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const { panels } = JSON.parse(read("dashboard.json"));
/** As Grafana sends them, with every rig chosen. */
const queriesOf = ({ targets }) => targets.map(({ expr }) => expr.replaceAll("$rig", ".*"));
const firstQueryOf = (title) => queriesOf(panels.find((panel) => panel.title === title))[0];
/** Only a real card has these. */
const SENSORS = /lendwatt_device_(celsius|watts|per_joule)/;

async function startMiner(user, pool, worker) {
  const login = ["-o", pool.address, "-u", ADDRESS, "--worker", worker];
  const run = user.start("quantus", "--json", ...ON_ONE_THREAD.slice(0, -1), "--metrics-port=0", ...login);
  const { url } = await run.until(({ event }) => event === "metrics");
  return Object.assign(run, { url, target: new URL(url).host });
}

async function freeHost() {
  await using server = await listen(() => {});
  return new URL(server.url).host;
}

/** With the example's settings, but for its targets and its pace. */
async function startPrometheus(folder, targets) {
  const settings = read("prometheus.yml")
    .replace('["rig1:9900", "rig2:9900"]', JSON.stringify(targets))
    .replaceAll("15s", "1s");
  writeFileSync(join(folder, "prometheus.yml"), settings);
  copyFileSync("docs/monitoring/alerts.yml", join(folder, "alerts.yml"));
  const host = await freeHost();
  const run = new Run(
    [
      "prometheus",
      `--web.listen-address=${host}`,
      "--storage.tsdb.path=samples",
      "--config.file=prometheus.yml",
    ],
    { cwd: folder },
  );
  await eventually(
    () =>
      fetch(`http://${host}/-/ready`).then(
        ({ ok }) => ok,
        () => false,
      ),
    () => run.log,
  );
  const query = async (query) => {
    const reply = await (await fetch(`http://${host}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    assert.equal(reply.status, "success", `${query}: ${reply.error}`);
    return reply.data.result;
  };
  return Object.assign(run, { query });
}

test("promtool takes the example, and each alert comes when it should", () => {
  execFileSync("promtool", ["check", "config", "docs/monitoring/prometheus.yml"]);
  execFileSync("promtool", ["test", "rules", "tests/platforms/alerts.test.yml"]);
});

// If Prometheus restarts with a rig, it has the rig's old labels and its new ones for five minutes.
test("the dashboard shows a rig once while its version changes", async () => {
  await using user = new User();
  const series = [
    'lendwatt_run_info{instance="rig",worker="attic",version="1"}',
    'lendwatt_run_info{instance="rig",worker="attic",version="2"}',
    'lendwatt_healthy{instance="rig"}',
    'lendwatt_rate{instance="rig"}',
  ];
  const expectations = ["Each rig", "Rate of each rig"].map((title) => ({
    expr: `count(${firstQueryOf(title)})`,
    exp_samples: [{ labels: "{}", value: 1 }],
  }));
  const input_series = series.map((series) => ({ series, values: "1" }));
  const file = join(user.home, "dashboard.test.yml");
  writeFileSync(
    file,
    JSON.stringify({ tests: [{ interval: "1m", input_series, promql_expr_test: expectations }] }),
  );
  execFileSync("promtool", ["test", "rules", file]);
});

test("the dashboard's queries and the alerts work on two real miners", async () => {
  await using user = new User();
  await using pool = await startUpstream("tcp", 5000);
  await using otherPool = await startUpstream("tcp", 5000);
  const miners = [await startMiner(user, pool, "attic"), await startMiner(user, otherPool, "garage")];
  await using prometheus = await startPrometheus(
    user.home,
    miners.map(({ target }) => target),
  );
  const untilCount = (query, count) =>
    eventually(
      async () => (await prometheus.query(query)).length === count,
      () => query,
    );
  await untilCount("rate(lendwatt_shares_accepted_total[1m]) > 0 and lendwatt_healthy == 1", 2);

  const runs = (await prometheus.query("lendwatt_run_info")).map(({ metric }) => [
    metric.worker,
    metric.version,
  ]);
  assert.deepEqual(runs.sort(), [
    ["attic", version],
    ["garage", version],
  ]);

  const metrics = await (await fetch(miners[0].url)).text();
  for (const [name] of (read("dashboard.json") + read("alerts.yml")).matchAll(/\b(lendwatt|miner)_\w+/g))
    if (!SENSORS.test(name))
      assert.match(metrics, new RegExp(`^# TYPE ${name.replace(/_(total|info)$/, "")} `, "m"));
  for (const expr of panels.flatMap(queriesOf)) {
    const series = await prometheus.query(expr);
    const isTotal = /^(60 \* |round\()?(sum|count)\(/.test(expr);
    assert.equal(series.length, SENSORS.test(expr) ? 0 : isTotal ? 1 : 2, expr);
  }

  await untilCount("ALERTS", 0);
  await pool[Symbol.asyncDispose]();
  await miners[1].kill("SIGKILL");
  await untilCount(`ALERTS{alertname="LendwattNotWorking",instance="${miners[0].target}"}`, 1);
  await untilCount(`ALERTS{alertname="LendwattRigDown",instance="${miners[1].target}"}`, 1);
  // A rig that is down stays in the table, and no rig at all is a count of 0.
  await untilCount(`(${firstQueryOf("Each rig")}) == 0`, 2);
  await miners[0].kill("SIGKILL");
  await untilCount("up == 0", 2);
  await untilCount(`(${firstQueryOf("Rigs")}) == 0`, 1);
});
