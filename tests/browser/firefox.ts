/** Real Firefox. Playwright needs a patched one, so Puppeteer drives it. The benchmarks use this too. */

import { userInfo } from "node:os";
import puppeteer, { type Page } from "puppeteer-core";
import { listen } from "./harness";

/** Firefox calls home in many ways. Loopback bypasses a proxy, so one that refuses everything fences in the rest. */
function fencedIn(proxyUrl: string): Record<string, unknown> {
  const { hostname, port } = new URL(proxyUrl);
  return {
    "network.proxy.type": 1,
    "network.proxy.http": hostname,
    "network.proxy.http_port": Number(port),
    "network.proxy.ssl": hostname,
    "network.proxy.ssl_port": Number(port),
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
  };
}

/** Disposing of the page closes the browser. */
export async function openFirefox({
  webGpu,
}: {
  webGpu: boolean;
}): Promise<{ page: Page } & AsyncDisposable> {
  if (!process.env.FIREFOX) throw new Error("FIREFOX must be the path of Firefox");
  const fence = await listen((_, response) => response.writeHead(403).end());
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    // As root it refuses a home that is another user's, as that of a job in a container is.
    env: { ...process.env, HOME: userInfo().homedir },
    extraPrefsFirefox: {
      ...fencedIn(fence.url),
      "dom.webgpu.enabled": webGpu,
      "gfx.webgpu.ignore-blocklist": webGpu,
    },
    defaultViewport: { width: 1280, height: 900 },
    timeout: 120_000,
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  return {
    page,
    async [Symbol.asyncDispose](): Promise<void> {
      await browser.close();
      await fence[Symbol.asyncDispose]();
    },
  };
}

/** With the package as `lendwatt`, as on a page of `openPage`. */
export async function openPackageInFirefox(url: string): ReturnType<typeof openFirefox> {
  const firefox = await openFirefox({ webGpu: true });
  await firefox.page.goto(url);
  await firefox.page.evaluate(`import("/lendwatt.js").then((module) => { globalThis.lendwatt = module; })`);
  return firefox;
}
