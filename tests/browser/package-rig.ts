/** Drives a contributor from a test, on a page that has only the package. */

import type { Contributor, LendwattError, NiceStatus } from "lendwatt";
import type { Page, Worker } from "playwright-core";
import { type Hosting, host } from "./embedding-rig";
import type { Served } from "./harness";

declare global {
  var contributor: Contributor<"nice">;
  var errors: LendwattError[];
}

/** Serves `lib/`, with an empty page. */
export function hostPackage(hosting: Hosting = {}): Promise<Served> {
  return host("lib", { ...hosting, pages: { "/index.html": "<!doctype html>", ...hosting.pages } });
}

/** Playwright's `evaluate` counts as a gesture. */
export function start(page: Page, options: object, entry: string = "/lendwatt.js"): Promise<void> {
  return page.evaluate(`import(${JSON.stringify(entry)}).then(async ({ createContributor }) => {
    globalThis.errors = [];
    globalThis.contributor = await createContributor({ workload: "nice", ...${JSON.stringify(options)} });
    contributor.addEventListener("error", ({ detail }) => errors.push(detail));
    contributor.start();
  })`);
}

/** Fails as soon as the run does. The condition runs in the page. */
export async function untilStatus(
  page: Page,
  condition: (status: NiceStatus) => unknown,
): Promise<NiceStatus> {
  // The listener must go, or a condition that keeps state would disturb the next wait's.
  return page.evaluate<NiceStatus>(`{
    const { promise, resolve, reject } = Promise.withResolvers();
    const look = () => errors.length ? reject(errors[0]) : (${condition})(contributor.status) && resolve(contributor.status);
    contributor.addEventListener("status", look);
    setTimeout(() => reject(new Error("still " + JSON.stringify(contributor.status))), 120_000);
    look();
    promise.finally(() => contributor.removeEventListener("status", look));
  }`);
}

export async function untilError(page: Page): Promise<{ code: string; message: string }> {
  await page.waitForFunction(() => errors.length > 0 && contributor.status.state === "stopped");
  return page.evaluate(() => ({ code: errors[0]?.code ?? "", message: errors[0]?.message ?? "" }));
}

export async function untilNoWorkers(page: Page): Promise<void> {
  for (let [worker] = page.workers(); worker; [worker] = page.workers()) await worker.waitForEvent("close");
}

export async function workerNamed(page: Page, name: string): Promise<Worker> {
  for (const worker of page.workers()) if ((await worker.evaluate("self.name")) === name) return worker;
  throw new Error(`there is no worker named "${name}"`);
}
