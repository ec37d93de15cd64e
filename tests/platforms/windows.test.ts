/** The Windows archive under wine. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { contributeThroughRestart } from "../browser/app-rig";
import { assertStoredRowsAreRight, serve } from "../browser/harness";
import { display, ON_ONE_THREAD, Run, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";
import { passesSelfTest, servesItselfAField, unpack } from "./rig";

const WINE = resolve("scripts/wine");
const isResult = ({ event }) => event === "result";

test("under wine", async (t) => {
  using archive = unpack("x86_64-pc-windows-gnu");
  await using screen = await display();
  process.env.DISPLAY = screen.name;
  // It outlives each program, so that none waits for it to start.
  await using _server = new Run([
    WINE,
    "sh",
    "-c",
    "mkdir -p ~/.wine && exec wineserver --foreground --persistent",
  ]);
  await using boot = new Run([WINE, "wineboot", "--init"]);
  await boot.ended();
  const program = join(archive.folder, "lendwatt.exe");
  const story = (name, tell) =>
    t.test(name, async () => {
      await using user = new User([WINE, "wine", program]);
      await tell(user);
    });

  await t.test("the programs need only Windows' own libraries", () => {
    for (const file of [program, join(archive.folder, "Lendwatt App.exe")]) {
      const headers = execFileSync("x86_64-w64-mingw32-objdump", ["-p", file], {
        encoding: "utf8",
        maxBuffer: 1e9,
      });
      assert.match(headers, /DLL Name: kernel32/i);
      assert.doesNotMatch(headers, /DLL Name: (lib|vcruntime|msvcp)/i);
      assert.match(headers, file === program ? /Windows CUI/ : /Windows GUI/);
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
    await using server = await serve("--field-size=1e6", "--no-spare-thread");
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
});
