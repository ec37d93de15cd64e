// A panel that shows something of the chosen server's. No server is asked unless the visitor has opened it.
import type { NiceMode } from "lendwatt";
import { BUILT_IN_SERVER, hasDestination, peekDestination, watchDestination } from "../../page/destination";
import { byId, setText } from "../../page/dom";
import { errorText } from "../../page/format";
import { isPublic, rootUrl } from "../../shared/address";
import { getJson, RequestFailure } from "../../shared/http";
import { modeMenu, readMode } from "./mode";

const REFRESH_MS = 15_000;
const AFTER_RESULT_MS = 2000;

/** Null if the server has no such route, as only Lendwatt's do. */
export async function askServer(root: string, path: string): Promise<unknown> {
  return getJson(root + path).catch((failure: RequestFailure) => {
    // A static host may answer every path with its own page.
    if (failure instanceof RequestFailure && (failure.status === 404 || failure.kind === "not-json"))
      return null;
    throw failure;
  });
}

export interface PanelSubject<Content> {
  /** The id of its element, and what sentences call it. */
  name: string;
  /** A sentence stands in where there is nothing to show. */
  fetch(root: string, mode: NiceMode): Promise<Content | string>;
  show(content: Content | null): void;
}

export class ServerPanel<Content> {
  private readonly panel: HTMLDetailsElement;
  private asked: { server: string | null; mode: NiceMode; at: number } | null = null;
  private hasNewResult: boolean = false;
  private isLoading: boolean = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly subject: PanelSubject<Content>) {
    this.panel = byId(subject.name, HTMLDetailsElement);
  }

  readonly load = async (): Promise<void> => {
    clearTimeout(this.timer);
    if (!this.panel.open) return;
    const request = { server: peekDestination(), mode: readMode(), at: performance.now() };
    if (request.server !== this.asked?.server || request.mode !== this.asked.mode)
      this.show("Asking the server…");
    [this.asked, this.hasNewResult, this.isLoading] = [request, false, true];
    const content = await this.contentFor(request.server, request.mode);
    if (this.asked !== request) return;
    this.isLoading = false;
    this.show(content);
    this.loadAgainAfter(this.hasNewResult ? AFTER_RESULT_MS : REFRESH_MS);
  };

  noteResult(): void {
    this.hasNewResult = true;
    if (!this.asked || !this.panel.open || this.isLoading) return;
    this.loadAgainAfter(this.asked.at + AFTER_RESULT_MS - performance.now());
  }

  follow(left: AbortSignal): void {
    this.panel.addEventListener("toggle", this.load, { signal: left });
    modeMenu.addEventListener("change", this.load, { signal: left });
    // A half-typed URL may be some other host's, which must not be contacted.
    watchDestination(
      (isSettled) => isSettled && peekDestination() !== this.asked?.server && void this.load(),
      left,
    );
    left.addEventListener("abort", () => {
      this.panel.open = false;
    });
  }

  private show(content: Content | string): void {
    const isSentence = typeof content === "string";
    setText(byId(`${this.subject.name}-note`, HTMLElement), isSentence ? content : "");
    this.subject.show(isSentence ? null : content);
  }

  private async contentFor(server: string | null, mode: NiceMode): Promise<Content | string> {
    const { name } = this.subject;
    if (server === BUILT_IN_SERVER || !hasDestination()) return `Choose a group’s server to see its ${name}.`;
    if (server === null) return `Enter the server’s URL to see its ${name}.`;
    if (isPublic(server)) return `The public search shows its ${name} at nicenumbers.net.`;
    try {
      const root = rootUrl("server", server);
      return await this.subject.fetch(root, mode).catch((cause: unknown) => {
        throw new Error(`No ${name} came from ${root}: ${errorText(cause)}.`, { cause });
      });
    } catch (error) {
      return errorText(error);
    }
  }

  private loadAgainAfter(milliseconds: number): void {
    clearTimeout(this.timer);
    // Not for a URL that is being typed.
    const again = (): void => {
      if (document.hidden || peekDestination() !== this.asked?.server) this.loadAgainAfter(REFRESH_MS);
      else void this.load();
    };
    this.timer = setTimeout(again, milliseconds);
  }
}
