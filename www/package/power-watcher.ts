/** Watches the battery and the tab for one run, and holds the wake lock. */

import { type Battery, findBattery } from "../shared/battery";
import { listen } from "../shared/dom";
import type { Hold } from "../shared/reason";
import type { CheckedComfort } from "./options";

export const HOLD_MESSAGES: Record<Hold, string> = {
  "on-battery": "Paused on battery. Plug in to go on.",
  "tab-hidden": "Paused while this tab is hidden.",
};

export class PowerWatcher {
  notice: string | null = null;
  private battery: Battery | undefined;
  private wakeLock: Promise<WakeLockSentinel | undefined> | undefined;
  private readonly closed: AbortController = new AbortController();

  constructor(onChange: () => void) {
    const { signal } = this.closed;
    listen(document, "visibilitychange", onChange, signal);
    void findBattery().then((battery) => {
      if (!battery || signal.aborted) return;
      this.battery = battery;
      listen(battery, "chargingchange", onChange, signal);
      onChange();
    });
  }

  hold({ pauseOnBattery, pauseWhenHidden }: CheckedComfort): Hold | null {
    if (pauseOnBattery && this.battery?.charging === false) return "on-battery";
    if (pauseWhenHidden && document.hidden) return "tab-hidden";
    return null;
  }

  /** The browser takes the lock away from a hidden tab, so it is asked for again on each return. */
  keepAwake(isWanted: boolean): void {
    if (isWanted && !document.hidden) {
      this.wakeLock ??= this.requestWakeLock();
    } else {
      void this.wakeLock?.then((lock) => lock?.release());
      this.wakeLock = undefined;
      this.notice = null;
    }
  }

  close(): void {
    this.closed.abort();
    this.keepAwake(false);
  }

  private async requestWakeLock(): Promise<WakeLockSentinel | undefined> {
    try {
      if (!navigator.wakeLock) throw new Error("this browser offers this page no wake lock");
      return await navigator.wakeLock.request("screen");
    } catch (refusal) {
      this.notice = `The machine may still sleep: ${(refusal as Error).message}.`;
      return undefined;
    }
  }
}
