/** How soon a newcomer with one wasm thread has a nice-only field accepted by a server that has its defaults. */

import type { Browser } from "playwright-core";
import { click, openPage, serve, untilAccepted } from "../tests/browser/harness";
import { print } from "./figures";

const AIM_SECONDS = 120;
/** All those in which a server hands out mid-out fields. */
const MIDOUT_BASES = [57, 58, 60, 62, 64, 65, 68, 69, 70];

export async function firstField(browser: Browser): Promise<void> {
  await measure(browser, []);
  for (const base of MIDOUT_BASES) await measure(browser, [`--base=${base}`]);
}

async function measure(browser: Browser, serverOptions: string[]): Promise<void> {
  await using server = await serve(...serverOptions);
  await using page = await openPage(browser, `${server.url}/?mode=niceonly&backend=cpu`);
  // A miss is a figure too.
  page.setDefaultTimeout(10 * AIM_SECONDS * 1000);
  await page.fill("#threads", "1");

  const cpuBefore = await pageCpuSeconds(browser);
  const clicked = performance.now();
  await click(page, "Start");
  await untilAccepted(page, 1);
  const seconds = (performance.now() - clicked) / 1000;
  const cpuAfter = await pageCpuSeconds(browser);
  const cpu = [...cpuAfter].reduce((sum, [id, time]) => sum + time - (cpuBefore.get(id) ?? 0), 0);

  const [field] = await server.results();
  if (!field) throw new Error("The page has had a field accepted, but the server has none.");
  const cut = field.coordinate ? "mid-out" : "consecutive";
  const miss = seconds > AIM_SECONDS ? `, which MISSES the aim of ${AIM_SECONDS} s` : "";
  print(
    `First field, base ${field.base}, ${Number(field.size).toExponential(1)} numbers, ${cut}`,
    `${seconds.toFixed(1)} s${miss}; ${cpu.toFixed(1)} s of CPU time`,
  );
}

/** By process. A page's has its workers too. */
async function pageCpuSeconds(browser: Browser): Promise<Map<number, number>> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const renderers = processInfo.filter(({ type }) => type === "renderer");
  return new Map(renderers.map(({ id, cpuTime }) => [id, cpuTime]));
}
