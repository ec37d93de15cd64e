/** Only its own user, on its own page, can command the app or learn a secret from it. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { launch, listen, PROGRAM } from "../browser/harness";
import { ADDRESS, Run, User } from "../browser/program";

const NOBODY = 65534;
const ROUTES = [
  ["GET", "/app/state"],
  ["GET", "/app/settings"],
  ["PATCH", "/app/settings"],
  ["PUT", "/app/autostart"],
  ["GET", "/app/records/find"],
  ["POST", "/app/start/nice"],
  ["POST", "/app/tool"],
  ["POST", "/app/ticket"],
  ["GET", "/run/status"],
  ["POST", "/run/pause-for/1h"],
  ["POST", "/run/leave"],
];

async function appWithPassword(user) {
  const app = await user.app("--no-tray");
  const quantus = { url: "127.0.0.1:1", user: ADDRESS, password: "SECRET" };
  assert.equal((await app.request("PATCH", "/app/settings", { quantus })).status, 200);
  return app;
}

/** `fetch` would not let the Host be set. */
async function statusOf(app, method, path, headers) {
  const [response] = await once(request(app.origin + path, { method, headers }).end(), "response");
  return response.resume().statusCode;
}

const redeem = (app, ticket) => ({
  url: `${app.origin}/app/key`,
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify(ticket),
});
const newTicket = async (app) => (await (await app.request("POST", "/app/ticket")).text()).split("=")[1];

test("every route needs the key, its own host name and its own origin", async () => {
  await using user = new User();
  const app = await appWithPassword(user);
  const { port, hostname } = new URL(app.origin);
  const authorization = `Bearer ${app.key}`;
  assert.equal(hostname, "127.0.0.1");
  for (const [method, path] of ROUTES) {
    const statuses = [];
    for (const headers of [
      {},
      { authorization: `${authorization}0` },
      { authorization, host: `rebound.test:${port}` },
      { authorization, host: `127.0.0.1.rebound.test:${port}` },
      { authorization, origin: "http://127.0.0.1:1" },
      { authorization, origin: "null" },
    ])
      statuses.push(await statusOf(app, method, path, headers));
    assert.deepEqual(statuses, [401, 401, 403, 403, 403, 403], path);
  }
  assert.equal(await statusOf(app, "GET", "/", { host: `rebound.test:${port}` }), 403);
  assert.equal((await user.ask("status")).state, "idle");
});

test("not even the key gets a password back, and a ticket is good once", async () => {
  await using user = new User();
  const app = await appWithPassword(user);
  await app.request("POST", "/app/start/quantus");
  await user.untilStatus(({ notices }) => notices);
  for (const path of ["/app/settings", "/app/state", "/run/status"]) {
    assert.doesNotMatch(await (await app.request("GET", path)).text(), /SECRET/);
  }
  const { url, ...redemption } = redeem(app, await newTicket(app));
  assert.equal(await (await fetch(url, redemption)).json(), app.key);
  assert.equal((await fetch(url, redemption)).status, 401);
});

test("another site's page can neither start it, read it nor frame it", async () => {
  await using user = new User();
  const app = await appWithPassword(user);
  await using site = await listen((_, response) =>
    response.setHeader("content-type", "text/html").end(`<iframe src="${app.url}"></iframe>`),
  );
  await using browser = await launch({ webGpu: false });
  const page = await browser.newPage();
  await page.goto(site.url);
  const canRead = await page.evaluate(async (origin) => {
    await fetch(`${origin}/app/start/nice`, { method: "POST", mode: "no-cors" });
    return fetch(`${origin}/app/settings`).then(
      () => true,
      () => false,
    );
  }, app.origin);
  assert.deepEqual([canRead, await page.frameLocator("iframe").locator("#start").count()], [false, 0]);
  assert.equal((await user.ask("status")).state, "idle");
});

const needsRoot = process.platform !== "linux" || process.getuid() !== 0;
test("another account gets no key, no password and no say", {
  skip: needsRoot && "only root can be another account",
}, async () => {
  await using user = new User();
  const app = await appWithPassword(user);
  chmodSync(user.home, 0o755);
  const [program, node] = [PROGRAM, process.execPath].map((file, index) => {
    copyFileSync(file, join(user.home, `program-${index}`));
    return join(user.home, `program-${index}`);
  });
  const asAnother = async (...words) => {
    await using run = new Run(words, { uid: NOBODY, gid: NOBODY, cwd: "/" });
    return await run.ended();
  };

  const files = readdirSync(user.data, { recursive: true }).map((name) => join(user.data, name));
  const secret = files.filter(
    (file) => statSync(file).isFile() && RegExp(`SECRET|${app.key}`).test(readFileSync(file, "utf8")),
  );
  assert.equal(secret.length, 2);
  for (const file of secret) assert.match((await asAnother("cat", file)).log, /Permission denied/);
  assert.equal((await asAnother(program, "stop", "--data", user.data)).code, 1);

  // A browser's command line shows its ticket to everyone.
  const redemption = JSON.stringify(redeem(app, await newTicket(app)));
  const script = `const it = ${redemption}; fetch(it.url, it).then((reply) => console.log(reply.status))`;
  assert.equal((await asAnother(node, "-e", script)).output, "401\n");
  assert.equal((await user.ask("status")).state, "idle");
});
