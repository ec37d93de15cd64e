/** A site that serves the package itself, with whatever markup a test gives it. */

import { host } from "./embedding-rig";

export async function hostWidget(browser, policy = undefined) {
  const pages = {};
  const site = await host("lib", { pages, policy });
  return {
    ...site,
    /** `prelude` is script that runs before the page's own. */
    async open(markup, prelude = "") {
      pages["/index.html"] =
        `<!doctype html><meta charset="utf-8">${markup}<script type="module" src="/lendwatt.js"></script>`;
      const page = await browser.newPage({ locale: "en-GB" });
      page.setDefaultTimeout(60_000);
      await page.addInitScript(prelude);
      await page.goto(site.url);
      return page;
    },
  };
}
