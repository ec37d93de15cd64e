/** The indexed Job, against a real API server on loopback. It has no nodes, so the test plays each pod itself. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, ON_ONE_THREAD, User } from "../browser/program";
import { Daemons, freePorts } from "./daemons";

const MANIFEST = readFileSync("docs/cluster/kubernetes.yaml", "utf8");

async function startApiServer(folder, daemons) {
  const [client, peer, api] = await freePorts(3);
  const program = (name) => join(process.env.KUBERNETES, name);
  const file = (name) => join(folder, name);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(file("accounts.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(file("tokens.csv"), `${token},tester,1,system:masters\n`);
  const etcd = `http://127.0.0.1:${client}`;
  const peers = `http://127.0.0.1:${peer}`;
  daemons.start([
    program("etcd"),
    `--data-dir=${file("etcd")}`,
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
  ]);
  daemons.start([
    program("kube-apiserver"),
    `--etcd-servers=${etcd}`,
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    `--secure-port=${api}`,
    `--cert-dir=${folder}`,
    `--token-auth-file=${file("tokens.csv")}`,
    "--service-cluster-ip-range=10.0.0.0/24",
    "--service-account-issuer=test",
    `--service-account-key-file=${file("accounts.key")}`,
    `--service-account-signing-key-file=${file("accounts.key")}`,
  ]);
  const access = [
    `--server=https://127.0.0.1:${api}`,
    `--certificate-authority=${file("apiserver.crt")}`,
    `--token=${token}`,
  ];
  const env = { HOME: folder };
  const kubectl = (words, input) =>
    spawnSync(program("kubectl"), [...access, ...words], { env, input, encoding: "utf8" });
  await eventually(
    () => existsSync(file("apiserver.crt")) && kubectl(["get", "--raw=/readyz"]).status === 0,
    () => daemons.logs(),
  );
  return kubectl;
}

test("the API server takes the Job under its strictest policy, and the pods' commands settle a base", async () => {
  await using user = new User();
  await using daemons = new Daemons();
  const kubectl = await startApiServer(user.home, daemons);
  assert.equal(kubectl(["create", "namespace", "strict"]).status, 0);
  assert.equal(
    kubectl(["label", "namespace", "strict", "pod-security.kubernetes.io/warn=restricted"]).status,
    0,
  );
  const apply = (manifest) =>
    kubectl(
      ["apply", "--namespace=strict", "--validate=strict", "--warnings-as-errors", "--filename=-"],
      manifest,
    );

  assert.match(apply(MANIFEST.replace("completionMode", "completionKind")).stderr, /completionKind/);
  const applied = apply(MANIFEST);
  assert.equal(applied.status, 0, applied.stderr);

  const { spec } = JSON.parse(
    kubectl(["get", "--namespace=strict", "job/lendwatt-base", "--output=json"]).stdout,
  );
  assert.equal(spec.completionMode, "Indexed");
  const [{ args, env }] = spec.template.spec.containers;
  const parts = join(user.home, "parts");
  const words = args.map((word) => word.replace(/^58$/, "20").replace("/parts", parts));
  for (const { name, value } of env) user.env[name] = value;
  for (let index = 0; index < spec.completions; index++) {
    user.env.JOB_COMPLETION_INDEX = String(index);
    const { code, log } = await user.run(...words, ...ON_ONE_THREAD);
    assert.equal(code, 0, log);
  }
  const [report] = await user.ask("base", "report", parts);
  assert.deepEqual([report.base, report.complete, report.searched_twice], [20, true, "0"]);
});
