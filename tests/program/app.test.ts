/** The app does what it shows, with real workers. Its rules are tested with no process, in `src/app/supervisor`. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { bodyOf, listen, PROGRAM } from "../browser/harness";
import { eventually, ON_ONE_THREAD, Run, User, childrenOf as workersOf } from "../browser/program";

const ON_LINUX = { skip: process.platform !== "linux" && "it looks at Linux's processes and files" };

/** A nice numbers server, for which `instead` may answer. */
async function server(size = 1e6) {
  const seen = { claims: 0, results: [], instead: (_path, _response) => false };
  const served = await listen(async (request, response) => {
    const body = await bodyOf(request);
    if (body === null) return;
    if (seen.instead(request.url, response)) return;
    response.setHeader("content-type", "application/json");
    if (request.url === "/submit") {
      seen.results.push(JSON.parse(String(body)));
      response.end('"OK"');
    } else if (request.url === "/claim/detailed") {
      const start = 2e12 + ++seen.claims * size;
      const range = { range_start: start, range_end: start + size, range_size: size };
      response.end(JSON.stringify({ claim_id: seen.claims, base: 40, ...range }));
    } else response.writeHead(404).end('{"error":"not_found"}');
  });
  return Object.assign(seen, served);
}

const settingsFile = (user) => join(user.data, "settings.toml");
const savedWish = (user) => JSON.parse(readFileSync(join(user.data, "app.json"), "utf8")).wish;
const edit = (user, from, to) =>
  writeFileSync(settingsFile(user), readFileSync(settingsFile(user), "utf8").replace(from, to));

/** One that has ended stays listed until its parent has heard. */
function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

async function openApp(user, ...words) {
  const app = await user.app("--no-tray", ...words);
  let last = null;
  const look = async (isWanted) => {
    last = await (await app.request("GET", "/run/status")).json();
    return isWanted(last) && last;
  };
  return Object.assign(app, {
    untilStatus: (isWanted) =>
      eventually(
        () => look(isWanted),
        () => `${isWanted}\n${JSON.stringify(last)}\n${app.log}`,
      ),
    order: (order) => app.request("POST", `/run/${order}`),
    change: (nice) => app.request("PATCH", "/app/settings", { nice }),
  });
}

const GENTLY = 'backend = "cpu"\nthreads = 1\nintensity = 20\npriority = "normal"\npause-on-battery = false';

function writeSettings(user, url, lines) {
  mkdirSync(user.data, { recursive: true });
  writeFileSync(settingsFile(user), `[nice]\napi-base = "${url}"\nusername = "ann"\n${lines}\n`);
}

async function startNice(user, ...words) {
  const app = await openApp(user, ...words);
  await app.request("POST", "/app/start/nice");
  return app;
}

function started(user, url, ...words) {
  writeSettings(user, url, `mode = "detailed"\n${GENTLY}`);
  return startNice(user, ...words);
}

test(
  "counts, histogram and best find are the whole run's, and finishing outlasts a pause",
  ON_LINUX,
  async () => {
    await using user = new User();
    await using work = await server();
    const app = await started(user, work.url);
    await app.untilStatus(({ accepted }) => accepted > 0);
    edit(user, "ann", "bo");
    await eventually(() => work.results.some(({ username }) => username === "bo"));
    await app.change({ intensity: 1 });
    await app.order("finish");
    await app.order("pause");
    await eventually(() => workersOf(app).length === 0);
    await app.change({ intensity: 100 });
    await app.order("resume");
    const last = await app.untilStatus(({ run }) => run === "stopped");

    const counts = work.results.map(({ unique_distribution }) =>
      unique_distribution.map(({ count }) => count),
    );
    const bins = counts.reduce((sums, more) => sums.map((sum, index) => sum + more[index]));
    assert.deepEqual([last.accepted, last.searched], [counts.length, counts.length * 1e6]);
    assert.deepEqual(last.histogram.bins, bins);
    assert.equal(last.best.num_uniques, bins.findLastIndex(Boolean) + 1);
    assert.deepEqual(
      readdirSync(join(user.data, "records")).filter((name) => name.startsWith("outbox")),
      [],
    );

    const kept = await (await app.request("GET", "/app/records/best")).json();
    assert.equal(JSON.parse(kept["best-nice"]).num_uniques, last.best.num_uniques);
    assert.equal((await app.request("GET", "/app/records/contributor")).status, 422);
    const { output } = await user.run("status");
    assert.ok(
      output.includes(last.figures.join(" | ")) && output.includes(`Version: ${last.version}`),
      output,
    );
  },
);

test(
  "a slider, a refused value and a bad edit restart nothing, and each is explained",
  ON_LINUX,
  async () => {
    await using user = new User();
    await using work = await server();
    const app = await started(user, work.url);
    await app.untilStatus(({ accepted }) => accepted > 0);
    const [worker] = workersOf(app);

    await app.change({ threads: 2 });
    await app.untilStatus(({ device }) => /2 threads/.test(device?.device));
    for (const change of [{ "max-temperature": 80 }, { kernel: "simd-none" }]) {
      const reply = await app.change(change);
      const { key, message } = await reply.json();
      assert.deepEqual([reply.status, key, /--/.test(message)], [422, Object.keys(change)[0], false]);
    }
    edit(user, "[nice]", "[nice]\nmax-temperature = 80");
    await app.untilStatus(({ settingsProblems }) => settingsProblems[0]?.key === "max-temperature");
    edit(user, "= 80", "= ");
    await app.untilStatus(({ settingsProblems }) => settingsProblems[0]?.line === 2);
    assert.match((await user.run("status")).output, /not in effect \(line 2/);
    assert.ok(workersOf(app).includes(worker));

    // The next worker gets the last good settings too.
    await app.order("pause");
    await eventually(() => workersOf(app).length === 0);
    const paused = await app.untilStatus(Boolean);
    await app.order("resume");
    await app.untilStatus(({ accepted }) => accepted > paused.accepted);
    edit(user, "max-temperature = ", "");
    await app.untilStatus(({ settingsProblems }) => settingsProblems.length === 0);
    await user.ask("stop");
  },
);

test("a taken port, or a GPU that is not there, is refused in words with no flag", async () => {
  await using user = new User();
  await using work = await server();
  const app = await user.app("--no-tray");
  const change = (nice) => app.request("PATCH", "/app/settings", { nice });
  const taken = Number(new URL(work.url).port);
  assert.equal((await change({ "metrics-port": taken, "no-metrics": true })).status, 200);
  assert.equal((await change({ "no-metrics": null })).status, 422);

  const reply = await change({ backend: "vulkan" });
  const hasGpu = reply.ok;
  if (!hasGpu) assert.match((await reply.json()).message, /^This (?!.*--)/);
  await user.ask("stop");
});

test("a wrong address is told and can be mended, and what has worked is then waited for", async () => {
  await using user = new User();
  await using work = await server();
  const first = await started(user, `${work.url}/wrong`);
  await first.untilStatus(({ state, error }) => state === "stopped" && /did not recognise/.test(error));
  assert.match((await user.run("status")).output, /did not recognise/);
  assert.equal(savedWish(user), "run");
  edit(user, "/wrong", "");
  await first.untilStatus(({ error, accepted }) => error === null && accepted > 0);

  await first.kill("SIGTERM");
  work.instead = (_, response) => response.writeHead(403).end("<p>Log in to the Wi-Fi</p>");
  const second = await openApp(user);
  await second.untilStatus(
    ({ error, message }) => error === null && /refused the request.*Next try/.test(message),
  );
  work.instead = () => false;
  await second.untilStatus(({ accepted }) => accepted > 0);
  await user.ask("stop");
});

test("mending a failed run on the page takes the error away, and begins no work", async () => {
  await using user = new User();
  await using work = await server();
  const app = await started(user, `${work.url}/wrong`);
  await app.untilStatus(({ error }) => error);
  await app.change({ "api-base": work.url });
  const { run, error } = await app.untilStatus(Boolean);
  assert.deepEqual([run, error, work.claims], ["stopped", null, 0]);
});

test("a killed worker is replaced, and one that the user ends is not", ON_LINUX, async () => {
  await using user = new User();
  await using work = await server();
  const app = await started(user, work.url);
  await app.untilStatus(({ accepted }) => accepted > 0);
  process.kill(workersOf(app)[0], "SIGKILL");
  const crashed = await app.untilStatus(({ message }) => /ended unexpectedly/.test(message));
  await app.order("try-now");
  await app.untilStatus(({ accepted }) => accepted > crashed.accepted);

  process.kill(workersOf(app)[0], "SIGTERM");
  await eventually(() => savedWish(user) === "stop");
  await app.untilStatus(({ state, error }) => state === "stopped" && error === null);
});

test("`stop` kills a worker that is frozen", ON_LINUX, async () => {
  await using user = new User();
  await using work = await server();
  const app = await started(user, work.url);
  await app.untilStatus(({ accepted }) => accepted > 0);
  const [worker] = workersOf(app);
  process.kill(worker, "SIGSTOP");
  await user.ask("stop");
  await eventually(() => !isAlive(worker));
  assert.match((await app.ended()).log, /stopped answering, and is killed/);
});

test("a server that hangs holds up no new worker", ON_LINUX, async () => {
  await using user = new User();
  await using work = await server();
  const held = [];
  work.instead = (path, response) => path === "/submit" && held.push(response);
  const app = await started(user, work.url);
  await eventually(() => held.length > 0);
  await app.order("stop");
  await app.untilStatus(({ message }) => /Sending what was finished/.test(message));
  const [old] = workersOf(app);
  await app.request("POST", "/app/start/nice");
  await eventually(() => workersOf(app).length === 2 && workersOf(app).includes(old));
  await work[Symbol.asyncDispose]();
  await user.ask("stop");
});

test("`stop` does not wait for a slow reply, which still counts", async () => {
  for (const command of ["app", "nice"]) {
    await using user = new User();
    await using work = await server();
    const held = [];
    work.instead = (path, response) => path === "/submit" && held.push(response);
    if (command === "app") await started(user, work.url);
    else user.start("nice", "--api-base", work.url, ...ON_ONE_THREAD);
    await eventually(() => held.length > 0);
    await user.ask("stop");
    assert.equal((await user.run("status")).code, 1);

    // Had `stop` waited for the program's end, no one would hear these.
    for (const response of held) response.setHeader("content-type", "application/json").end('"OK"');
    await eventually(async () =>
      /All time, nice: .*, [1-9]\d* accepted/.test((await user.run("status")).output),
    );
  }
});

test("a GPU's kernel and a software renderer are refused in advance, with no flag named", async (t) => {
  await using user = new User();
  const software = (await user.ask("devices")).gpus.find(({ kind }) => kind === "software");
  if (!software) return t.skip("there is no software renderer");
  await using work = await server();
  const app = await started(user, work.url);
  await app.untilStatus(({ accepted }) => accepted > 0);

  const refusal = async (change) => (await app.change(change)).json();
  const onIt = { backend: null, device: String(software.index) };
  assert.match((await refusal(onIt)).message, /is a software renderer \(tick it/);
  const { key, message } = await refusal({ ...onIt, "allow-software": true, kernel: "u33" });
  assert.equal(key, "kernel");
  assert.match(message, /no kernel named "u33".* only u32-/);

  edit(user, 'backend = "cpu"', `device = "${software.index}"\nallow-software = true\nkernel = "u33"`);
  const before = await app.untilStatus(({ settingsProblems }) => settingsProblems[0]?.key === "kernel");
  await app.untilStatus(({ accepted, error }) => accepted > before.accepted && error === null);
  await app.order("stop");
  assert.ok((await app.change({ kernel: "u32" })).ok);
});

test("the log file has the work's lines, follows logrotate, and has errors of starting", async () => {
  await using user = new User();
  await using work = await server();
  const file = join(user.home, "log");
  const logged = () => readFileSync(file, { encoding: "utf8", flag: "a+" });
  const app = await started(user, work.url, "--log-file", file);
  await eventually(() => /credited to ann[\s\S]*Accepted/.test(logged()));
  renameSync(file, `${file}.old`);
  await app.order("leave");
  await app.ended();
  assert.match(logged(), /This run:/);

  await user.run("nice", "--intensity=many", "--log-file", file);
  edit(user, "threads", "treads");
  await user.run("nice", `--log-file=${file}`);
  assert.match(logged(), /error: .*many[\s\S]*error: .*treads/);
});

test("a program in a new folder takes over the run and the start at login", ON_LINUX, async () => {
  await using user = new User();
  await using work = await server();
  const old = await started(user, work.url);
  await old.request("PUT", "/app/autostart", true);
  await old.untilStatus(({ accepted }) => accepted > 0);
  const entry = join(user.home, ".config/autostart/Lendwatt.desktop");
  const unpacked = join(user.home, "lendwatt");
  copyFileSync(PROGRAM, unpacked);
  const startApp = (data) =>
    new Run([unpacked, "app", "--json", "--no-open", "--no-tray", "--data", data], { env: user.env });

  await using stranger = startApp(join(user.home, "other"));
  await stranger.until(({ url }) => url);
  assert.ok(!readFileSync(entry, "utf8").includes(unpacked));

  await using app = startApp(user.data);
  await app.until(({ url }) => url);
  assert.equal((await old.ended()).code, 0);
  await user.untilStatus(({ state, accepted }) => state === "searching" && accepted > 0);
  assert.ok(readFileSync(entry, "utf8").includes(`Exec="${unpacked}" app --at-login --data "${user.data}"`));
  await user.ask("stop");
});

// Each field outlasts the restarts at this low intensity, so that no kill meets its end.
for (const [mode, size] of [
  ["detailed", 5e8],
  ["niceonly", 3e11],
]) {
  test(
    `in auto, each new worker goes on with the last one's ${mode} field and counts`,
    ON_LINUX,
    async () => {
      await using user = new User();
      await using work = await server();
      const claim = { claim_id: 1, base: 40, range_start: 5e12, range_end: 5e12 + size, range_size: size };
      work.instead = (path, response) => {
        if (path === `/claim/${mode}` && work.claims++ === 0) return response.end(JSON.stringify(claim));
        const isClaim = /detailed|niceonly/.test(path);
        return isClaim && response.writeHead(503).end('{"error":"unavailable","reason":"finished"}');
      };
      writeSettings(user, work.url, GENTLY.replace("= 20", "= 5"));
      const app = await startNice(user);
      let last = await app.untilStatus(({ searched }) => searched > 0);
      const untilCounted = (isWanted) =>
        app.untilStatus((status) => {
          assert.ok(status.searched >= last.searched && (status.histogram || !last.histogram), app.log);
          last = status;
          return status.accepted > 0 || isWanted(status);
        });

      const restarts = [
        async () => {
          await app.order("pause");
          await eventually(() => workersOf(app).length === 0);
          await app.order("resume");
        },
        async () => {
          process.kill(workersOf(app)[0], "SIGKILL");
          await untilCounted(({ message }) => /ended unexpectedly/.test(message));
          await app.order("try-now");
        },
        () => edit(user, "ann", "bo"),
      ];
      for (const [earlier, restart] of restarts.entries()) {
        // A fast machine may be done already.
        if (last.accepted > 0) break;
        await restart();
        const { searched } = await untilCounted(() => app.log.match(/Resumed/g)?.length > earlier);
        await untilCounted((status) => status.searched > searched);
      }
      await app.change({ intensity: 100 });
      await untilCounted(() => false);
      assert.deepEqual(
        [work.results.map(({ username }) => username), last.searched >= size],
        [["ann"], true],
      );
      await user.ask("stop");
    },
  );
}

test("in a pause by rule, Finish waits only for work in hand", ON_LINUX, async () => {
  await using user = new User();
  await using work = await server(1e12);
  const rule = `pause-while-running = "${basename(process.execPath)}"`;
  const isHeld = ({ message }) => /^Paused while .* is running/.test(message);
  writeSettings(user, work.url, `${GENTLY}\n${rule}`);
  const app = await startNice(user);
  await app.untilStatus(isHeld);
  await app.order("finish");
  await app.untilStatus(({ run }) => run === "stopped");
  assert.equal(work.claims, 0);

  edit(user, rule, "# rule");
  await app.request("POST", "/app/start/nice");
  await app.untilStatus(({ searched }) => searched > 0);
  edit(user, "# rule", rule);
  await app.untilStatus(isHeld);
  await app.order("finish");
  await eventually(() => workersOf(app).length === 0);
  const waiting = await app.untilStatus(isHeld);
  edit(user, rule, "");
  await app.untilStatus(({ run, searched }) => run === "finishing" && searched > waiting.searched);
  await user.ask("stop");
});

test("a terminal's settings for checking or measuring once do not end the app's run", async () => {
  await using user = new User();
  await using work = await server();
  writeSettings(user, work.url, `${GENTLY}\nvalidate = true\nbenchmark-secs = 1`);
  const app = await startNice(user);
  await app.untilStatus(({ run, accepted }) => run === "running" && accepted > 1);
  await user.ask("stop");
});

test("a change to a GPU that does not open is held back, and the run goes on", ON_LINUX, async () => {
  await using user = new User();
  await using work = await server();
  const driver = join(user.home, "libcuda.so");
  execFileSync("cc", ["-shared", "-fPIC", "tests/native/cuda/idle_driver.c", "-o", driver]);
  user.env.LD_LIBRARY_PATH = user.home;
  const app = await started(user, work.url);
  await app.untilStatus(({ accepted }) => accepted > 0);
  edit(user, '"cpu"', '"cuda"');
  const { settingsProblems, accepted } = await app.untilStatus((status) => status.settingsProblems[0]);
  assert.equal(settingsProblems[0].key, "backend");
  assert.match(settingsProblems[0].message, /did not compute it/);
  await app.untilStatus((status) => status.accepted > accepted && status.error === null);
  await user.ask("stop");
});
