/** A hardware GPU in the browser: the kernel's rate, and how much of it the whole loop keeps. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { openPackageInFirefox } from "../tests/browser/firefox";
import { click, openPage, proxy, serve, untilAccepted } from "../tests/browser/harness";
import { perSecond, print, printFirstRate, printOtherBases } from "./figures";

const FIELD_SIZE = 1e10;
const LATENCY_MS = 100;
const WARM_UP_FIELDS = 30;
const TIMED_FIELDS = 100;

export async function gpu(browser: Browser): Promise<void> {
  await nice(browser);
  await quantus(browser);
  await niceOnly(browser);
}

export async function firefox(): Promise<void> {
  await using server = await serve();
  await using opened = await openPackageInFirefox(server.url);
  for (const workload of ["nice-detailed", "nice-only", "nice-midout", "quantus"] as const) {
    const { rate, kernel } = await opened.page.evaluate(
      (workload) => lendwatt.bench({ workload, backend: "webgpu" }),
      workload,
    );
    print(`Firefox, ${workload}, ${kernel}`, perSecond(rate));
  }
}

async function niceOnly(browser: Browser): Promise<void> {
  await using server = await serve();
  await using page = await openPage(browser, server.url);
  const { rate, device, kernel } = await page.evaluate(() =>
    lendwatt.bench({ workload: "nice-only", backend: "webgpu" }),
  );
  print(`Nice-only, WebGPU, ${device}, ${kernel}`, perSecond(rate));
}

async function quantus(browser: Browser): Promise<void> {
  await using server = await serve();
  await using page = await openPage(browser, `${server.url}/?workload=quantus&backend=webgpu`);
  await printFirstRate(page, "Quantus on WebGPU");
  await click(page, "Stop");
  const { rate, device, kernel } = await page.evaluate(() =>
    lendwatt.bench({ workload: "quantus", backend: "webgpu" }),
  );
  print(`Quantus, WebGPU, ${device}, ${kernel}`, perSecond(rate));
}

async function nice(browser: Browser): Promise<void> {
  await using server = await serve(`--field-size=${FIELD_SIZE}`);
  await using slow = await proxy(server.url, () => sleep(LATENCY_MS));
  await using page = await openPage(browser, `${server.url}/?backend=webgpu&server=${slow.url}`);

  await printFirstRate(page, "WebGPU");
  await untilAccepted(page, WARM_UP_FIELDS);
  const began = performance.now();
  await untilAccepted(page, WARM_UP_FIELDS + TIMED_FIELDS);
  const loopRate = (1000 * TIMED_FIELDS * FIELD_SIZE) / (performance.now() - began);
  await click(page, "Stop");

  const bench = (base: number, seconds: number) =>
    page.evaluate((how) => lendwatt.bench({ workload: "nice-detailed", backend: "webgpu", ...how }), {
      base,
      seconds,
    });
  const { rate, device, kernel } = await bench(50, 3);
  print(`Base 50, WebGPU, ${device}, ${kernel}`, perSecond(rate));
  print(`  claim to accepted, with ${LATENCY_MS} ms of latency`, perSecond(loopRate));
  print("  share of the kernel's rate", `${((100 * loopRate) / rate).toFixed(1)}%`);
  await printOtherBases(async (base) => (await bench(base, 1)).rate);
}
