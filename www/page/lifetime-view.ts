// All that the host has contributed to the chosen workload.
import type { Status, Totals } from "lendwatt";
import { byId, setText } from "./dom";
import { groupDigits, spokenCount } from "./format";
import { showHistory } from "./history-view";
import type { Records } from "./host";
import type { TotalsName } from "./workload";

const HISTORY_MS = 5000;

const searched = byId("lifetime-searched", HTMLElement);
const accepted = byId("lifetime-accepted", HTMLElement);
const unkept = byId("lifetime-unkept", HTMLElement);

function showTotals(totals: Totals | null): void {
  searched.dataset.count = totals?.searched ?? "";
  setText(searched, totals ? spokenCount(Number(totals.searched)) : "–");
  setText(accepted, totals ? groupDigits(String(totals.accepted)) : "–");
}

export class LifetimeView {
  #name: TotalsName | undefined;
  #isReloadDue = false;

  constructor(private readonly records: Records) {}

  /** For before a run, whose statuses then carry the totals. */
  async load(name: TotalsName): Promise<void> {
    this.#name = name;
    const history = await this.records.history(name).catch(() => null);
    if (name !== this.#name) return;
    showHistory(history?.days ?? {});
    showTotals(history?.totals ?? null);
    unkept.hidden = history !== null;
  }

  follow({ lifetime }: Status): void {
    if (lifetime) showTotals(lifetime);
    if (this.#isReloadDue) return;
    this.#isReloadDue = true;
    setTimeout(() => this.#reloadDays(), HISTORY_MS);
  }

  async #reloadDays(): Promise<void> {
    this.#isReloadDue = false;
    const name = this.#name;
    const history = name && (await this.records.history(name).catch(() => null));
    if (history && name === this.#name) showHistory(history.days);
  }
}
