/** The Windows archive under wine. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { contributeThroughRestart } from "../browser/app-rig";
import { assertStoredRowsAreRight, serve } from "../browser/harness";
import { eventually, ON_ONE_THREAD } from "../browser/program";
import { startUpstream } from "../browser/upstream";
import { passesSelfTest, servesItselfAField } from "./rig";
import { startWine } from "./wine";

const isResult = ({ event }) => event === "result";

test("under wine", async (t) => {
  await using wine = await startWine();
  const { program } = wine;
  const launcher = join(wine.folder, "Lendwatt App.exe");
  const story = (name, tell) =>
    t.test(name, async () => {
      await using user = wine.user();
      await tell(user);
    });
  const say = async (...words) => {
    await using run = wine.start(...words);
    return (await run.ended()).output;
  };

  await t.test("the programs need only Windows' own libraries", () => {
    for (const file of [program, launcher]) {
      const headers = execFileSync("x86_64-w64-mingw32-objdump", ["-p", file], {
        encoding: "utf8",
        maxBuffer: 1e9,
      });
      assert.match(headers, /DLL Name: kernel32/i);
      assert.doesNotMatch(headers, /DLL Name: (lib|vcruntime|msvcp)/i);
      assert.match(headers, file === program ? /Windows CUI/ : /Windows GUI/);
      if (file === program) assert.match(headers, /SizeOfStackReserve\s+0*800000\b/);
    }
  });
  await story("the CPU passes its self-test", (user) => passesSelfTest(user, "simd", "--backend=cpu"));
  await story("Vulkan passes its self-test", (user) =>
    passesSelfTest(user, "u32", "--backend=vulkan", "--allow-software"),
  );
  await story("it serves itself a field", servesItselfAField);

  for (const kind of ["tls", "node"]) {
    await story(`a share reaches the ${kind} upstream`, async (user) => {
      await using upstream = await startUpstream(kind, 5000);
      await user.start("quantus", "--json", ...upstream.options, ...ON_ONE_THREAD).until(isResult);
      await upstream.until("accepted");
    });
  }

  for (const signal of ["SIGINT", "SIGKILL"]) {
    await story(`a field is resumed after ${signal}`, async (user) => {
      await using server = await serve("--field-size=1e12", "--no-spare-thread");
      const start = () => user.start("nice", "--json", "--api-base", server.url, ...ON_ONE_THREAD);
      const first = start();
      const before = await first.until(({ lifetime }) => lifetime?.searched > 0);
      // `status` reads the totals from the disk, so they show that a checkpoint has been written.
      await user.untilStatus(({ history }) => history.work.nice?.searched > 0);
      if (signal === "SIGINT") {
        first.child.kill(signal);
        await first.until(({ state }) => state === "finishing");
      }
      await first.kill(signal);
      assert.match(first.log, signal === "SIGINT" ? /This run:/ : /./);
      const { field } = await start().until(({ field }) => field);
      assert.deepEqual([field.start, field.progress > 0], [before.field.start, true]);
    });
  }

  await story("two processes share one folder", async (user) => {
    // With no second searches, a field that comes twice is the clients' doing.
    await using server = await serve("--field-size=1e6", "--no-spare-thread", "--confirm=none");
    const runs = [0, 1].map(() =>
      user.start("nice", "--json", "--repeat", "--intensity=5", "--api-base", server.url, ...ON_ONE_THREAD),
    );
    for (const run of runs) await run.until(isResult);
    await user.ask("stop");
    for (const run of runs) assert.equal((await run.ended()).code, 0);
    const starts = (await assertStoredRowsAreRight(server, 2)).map(({ start }) => start);
    assert.equal(new Set(starts).size, starts.length);
  });

  await story("the app goes from Start to an accepted field, through a restart", (user) =>
    contributeThroughRestart(user, (app) => app.kill("SIGKILL")),
  );

  await story("the app's key is for its user alone", async (user) => {
    await user.app("--no-tray");
    // wine makes a file's mode from its access list, and gives the group whatever it gives the user.
    assert.equal(statSync(join(user.data, "runs/app.json")).mode & 0o607, 0o600);
    await user.ask("stop");
  });

  await story("the launcher ends with the app, though the browser that it opened goes on", async (user) => {
    const browserKey = String.raw`HKCR\http\shell\open\command`;
    await say("reg", "add", browserKey, "/f", "/ve", "/d", "notepad.exe");
    const hasBrowser = async () => (await say("tasklist")).includes("notepad.exe");
    await using launched = wine.start(launcher, "--no-tray", "--data", user.data);
    await eventually(hasBrowser);
    await user.ask("stop");
    assert.equal((await launched.ended()).code, 0);
    assert.ok(await hasBrowser());
  });

  await story("starting at login names the launcher", async (user) => {
    const entries = () => say("reg", "query", String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion\Run`);
    assert.deepEqual(await user.ask("autostart", "on"), { autostart: true });
    assert.match(await entries(), /Lendwatt App\.exe" --at-login --data/);
    assert.deepEqual(await user.ask("autostart", "off"), { autostart: false });
    assert.doesNotMatch(await entries(), /Lendwatt/);
  });
});
