import { noteUnsent } from "./persistence";
import type { Counts } from "./rules";

/**
 * A worker counts only the results whose records it has locked. Storage also has those of a stopped run that
 * is still delivering and of other tabs, and has them before a worker starts and after it is gone.
 */
export class StoredCounts {
  private counts: Counts | undefined;
  private isReading: boolean = false;
  private isStale: boolean = false;

  constructor(
    private readonly read: () => Promise<Counts> | undefined,
    private readonly onChange: () => void,
  ) {}

  async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale) {
      this.isStale = false;
      const before = JSON.stringify(this.counts);
      // The engine warns of storage that fails, and its own counts then stand.
      this.counts = await this.read()?.catch(() => undefined);
      noteUnsent(Math.max(0, ...Object.values(this.counts ?? {})));
      if (JSON.stringify(this.counts) !== before) this.onChange();
    }
    this.isReading = false;
  }

  /** The larger of each, since the worker has a result a moment before storage does. */
  atLeast(reported: object): Counts {
    const larger = ([name, count]: [string, number]): [string, number] => [
      name,
      Math.max(count, (reported as Counts)[name] ?? 0),
    ];
    return Object.fromEntries(Object.entries(this.counts ?? {}).map(larger));
  }
}
