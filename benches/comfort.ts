/** How the page treats the machine: its frame rate, its longest task, the intensity control and Stop. */

import type { Browser, Page } from "playwright-core";
import { click, openPage, serve } from "../tests/browser/harness";
import { median, print } from "./figures";

const SECONDS = 10;
/** The page's rate is an average over two seconds. */
const SETTLE_MS = 3000;
/** A software renderer takes seconds to compile each kernel for its turn, and its rate means little until then. */
const START_SECONDS = 25;

interface Watched {
  frames: number;
  longestFrameMs: number;
  /** The browser reports only those over 50 ms. */
  longTasksMs: number[];
  rates: number[];
}

export async function comfort(browser: Browser): Promise<void> {
  await using server = await serve();
  for (const query of ["backend=cpu", "backend=webgpu&allowSoftware", "backend=cpu&workload=quantus"]) {
    await using page = await openPage(browser, `${server.url}/?${query}`);
    const watchingStart = watch(page, START_SECONDS);
    await click(page, "Start");
    const start = await watchingStart;
    await page.waitForSelector("#state[data-state=searching]");

    const full = await watch(page, SECONDS);
    const long = [...start.longTasksMs, ...full.longTasksMs];
    print(`Frames a second, ${query}`, (full.frames / SECONDS).toFixed(1));
    print("  the longest frame", `${Math.round(full.longestFrameMs)} ms`);
    print(
      "  main-thread tasks over 50 ms, the click included",
      long.map((ms) => `${ms} ms`).join(", ") || "none",
    );

    await page.fill("#intensity", "50");
    await page.waitForTimeout(SETTLE_MS);
    const half = await watch(page, SECONDS);
    print(
      "  the rate at an intensity of 50%",
      `${Math.round((100 * median(half.rates)) / median(full.rates))}%`,
    );
    print("  from Stop until the last worker is gone", `${Math.round(await timeToStop(page))} ms`);
  }
}

function watch(page: Page, seconds: number): Promise<Watched> {
  return page.evaluate(async (seconds) => {
    const watched: Watched = { frames: 0, longestFrameMs: 0, longTasksMs: [], rates: [] };
    const tasks = new PerformanceObserver((list) => {
      watched.longTasksMs.push(...list.getEntries().map(({ duration }) => duration));
    });
    tasks.observe({ type: "longtask" });
    const began = await new Promise(requestAnimationFrame);
    for (let last = began; last - began < seconds * 1000; watched.frames++) {
      const now = await new Promise(requestAnimationFrame);
      watched.longestFrameMs = Math.max(watched.longestFrameMs, now - last);
      watched.rates.push(Number(document.getElementById("rate")?.dataset.rate));
      last = now;
    }
    tasks.disconnect();
    return watched;
  }, seconds);
}

/** An upper bound on when computing stops, since the engine's worker stays to store and send. */
async function timeToStop(page: Page): Promise<number> {
  const closed = page.workers().map((worker) => worker.waitForEvent("close"));
  const clicked = performance.now();
  await page.dispatchEvent("#stop", "click");
  await Promise.all(closed);
  return performance.now() - clicked;
}
