/** A worker that is killed, or runs out of memory, fires no event: it only falls silent. */

export const TIMEOUT_SECONDS = 15;

export class Watchdog {
  /** Ticks are counted, not time, so a frozen tab or a sleeping machine raises no alarm. */
  private silentTicks: number = 0;
  private readonly timer: ReturnType<typeof setInterval>;

  constructor(onSilence: () => void) {
    this.timer = setInterval(() => ++this.silentTicks === TIMEOUT_SECONDS && onSilence(), 1000);
  }

  reset(): void {
    this.silentTicks = 0;
  }

  stop(): void {
    clearInterval(this.timer);
  }
}
