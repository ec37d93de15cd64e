/** The page. It imports the package as `lendwatt`, as any other site would. */

import "../page/page.css";
import { type AppWorkload, appHost } from "../app";
import { type BrowserWorkload, browserHost } from "../browser";
import { niceInApp } from "../nice/page/in-app";
import { niceInBrowser } from "../nice/page/in-browser";
import { setUpPage } from "../page";
import type { Workloads } from "../page/workload";
import { quantusInApp } from "../quantus/page/in-app";
import { quantusInBrowser } from "../quantus/page/in-browser";

// `lendwatt app` marks the page that it serves.
if ("app" in document.documentElement.dataset) {
  const workloads: Workloads<AppWorkload> = [niceInApp(), quantusInApp()];
  void setUpPage(appHost(workloads), workloads);
} else {
  const workloads: Workloads<BrowserWorkload> = [niceInBrowser(), quantusInBrowser()];
  void setUpPage(browserHost(workloads), workloads);
}
