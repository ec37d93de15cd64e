// The page's host in a visitor's browser: the package does the work, and the site's storage keeps the rest.
import { createContributor, dailyTotals, lifetimeTotals } from "lendwatt";
import { version } from "../../package.json";
import type { History, Host } from "../page/host";
import type { PageWorkload, TotalsName } from "../page/workload";
import type { Link } from "./link";
import { browserSettings } from "./settings";
import { BROWSER_TOOLS } from "./tools";

export interface BrowserWorkload extends PageWorkload {
  /** Fills in its own controls, as the page loads. */
  fillFromLink?(link: Link): void;
}

async function history(name: TotalsName): Promise<History> {
  return { totals: await lifetimeTotals(name), days: await dailyTotals(name) };
}

export function browserHost(workloads: BrowserWorkload[]): Host {
  const localServer = new URL(".", location.href);
  return {
    settings: browserSettings(workloads, localServer),
    records: { history },
    tools: BROWSER_TOOLS,
    runs: { createContributor },
    localServer,
    version: async () => version,
  };
}
