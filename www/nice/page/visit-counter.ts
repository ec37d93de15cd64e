// In a browser: the fields that were accepted in this visit, and those that its storage still holds.
import { type ContributorOptions, type NiceMode, type NiceStatus, unsentResults } from "lendwatt";
import { peekDestination } from "../../page/destination";
import { type FieldCounter, NONE_UNSENT, showAccepted, showUnsent } from "./fields-view";
import { readMode } from "./mode";

const REFRESH_MS = 1000;

const scope = (mode: NiceMode | undefined, server: string | null | undefined): string => `${mode} ${server}`;
const chosenScope = (): string => scope(readMode(), peekDestination());

export class VisitCounter implements FieldCounter {
  /** By `scope`. A stopped run may still be delivering when the visitor has chosen other work. */
  readonly #accepted = new Map<string, number>();
  #lastStatusAt = -Infinity;

  showStatus(status: NiceStatus): void {
    this.#lastStatusAt = performance.now();
    showUnsent(status, "on the way");
  }

  reset(): void {
    this.#lastStatusAt = -Infinity;
    this.#showAccepted();
    void this.#showStored();
  }

  countAccepted({ mode, server }: ContributorOptions<"nice">): void {
    const key = scope(mode, server);
    this.#accepted.set(key, (this.#accepted.get(key) ?? 0) + 1);
    this.#showAccepted();
  }

  follow(left: AbortSignal): void {
    const timer = setInterval(() => {
      if (!document.hidden) void this.#showStored();
    }, REFRESH_MS);
    left.addEventListener("abort", () => clearInterval(timer));
    this.reset();
  }

  #showAccepted(): void {
    showAccepted(this.#accepted.get(chosenScope()) ?? 0);
  }

  async #showStored(): Promise<void> {
    const asked = chosenScope();
    const server = peekDestination();
    const stored =
      server === null ? null : await unsentResults({ server, mode: readMode() }).catch(() => null);
    const isReported = performance.now() - this.#lastStatusAt < REFRESH_MS;
    if (asked === chosenScope() && !isReported) showUnsent(stored ?? NONE_UNSENT, "kept for the next Start");
  }
}
