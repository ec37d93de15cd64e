/** The page in WebKit, which is Safari's engine, through its own WebDriver. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertStoredRowsAreRight, listen, serve } from "./harness";
import { display, eventually, Run } from "./program";
import { startUpstream } from "./upstream";

async function freePort() {
  await using placeholder = await listen(() => {});
  return new URL(placeholder.url).port;
}

async function openWebKit(screen) {
  const port = await freePort();
  // Its sandbox needs user namespaces, which a container may not have.
  const env = {
    ...process.env,
    DISPLAY: screen.name,
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: "1",
  };
  const driver = new Run(["WebKitWebDriver", `--port=${port}`], { env });
  const send = async (method, path, body) => {
    const reply = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: JSON.stringify(body) });
    const { value } = await reply.json();
    assert.ok(reply.ok, JSON.stringify(value));
    return value;
  };
  await eventually(() => send("GET", "/status").catch(() => null));
  const session = `/session/${(await send("POST", "/session", { capabilities: {} })).sessionId}`;
  const text = (id) =>
    send("POST", `${session}/execute/sync`, {
      script: `return document.getElementById("${id}").textContent`,
      args: [],
    });
  return {
    text,
    go: (url) => send("POST", `${session}/url`, { url }),
    async click(id) {
      const find = () =>
        send("POST", `${session}/element`, { using: "css selector", value: `#${id}:enabled` });
      const [element] = Object.values(await eventually(() => find().catch(() => null)));
      await send("POST", `${session}/element/${element}/click`, {});
    },
    until: (id, pattern) =>
      eventually(async () => {
        assert.equal(await text("error"), "");
        return pattern.test(await text(id));
      }),
    async [Symbol.asyncDispose]() {
      await send("DELETE", session);
      await driver[Symbol.asyncDispose]();
    },
  };
}

test("WebKit contributes a field and a share", {
  skip: process.platform !== "linux" && "its driver is Linux's",
}, async () => {
  await using pool = await startUpstream("tcp", 2000);
  await using server = await serve("--field-size=100001", "--payee=Ada", ...pool.options);
  await using screen = await display();
  await using page = await openWebKit(screen);

  await page.go(server.url);
  await page.click("start");
  await page.until("accepted", /[1-9]/);
  assert.equal(await page.text("kernel"), "simd-wasm128");
  await page.click("stop");
  await page.until("state", /Stopped/);
  await assertStoredRowsAreRight(server, 1);

  await page.go(`${server.url}/?workload=quantus`);
  await page.until("terms-detail", /Ada/);
  await page.click("start");
  await pool.until("accepted");
  await page.until("shares-accepted", /[1-9]/);
});
