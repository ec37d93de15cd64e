/** The engine's HTTP. Its other half is `src/web/platform.rs`. */

import type { ErrorCode } from "../shared/error";
import { readText } from "../shared/http";

export interface Reply {
  status: number;
  retryAfter: string | null;
  body: string;
}

export interface Exchange {
  reply: Promise<Reply>;
  abort(): void;
}

/** A browser does not tell a script why a request failed, so the causes that retrying cannot cure are worked out. */
export class Network {
  private hasHeardServer: boolean = false;
  private hiddenAnswers: number = 0;
  private asked: string = "";

  constructor(private readonly onBlocked: (code: ErrorCode, message: string) => void) {
    self.addEventListener("securitypolicyviolation", ({ effectiveDirective, disposition }) => {
      if (effectiveDirective !== "connect-src" || disposition !== "enforce") return;
      onBlocked(
        "server-blocked",
        `Requests are blocked. Add ${this.asked} to connect-src in the Content-Security-Policy.`,
      );
    });
  }

  /** A POST if there is `json`, otherwise a GET. */
  send(url: string, json: string | undefined, maxBytes: number): Exchange {
    const controller = new AbortController();
    return { reply: this.exchange(url, json, maxBytes, controller.signal), abort: () => controller.abort() };
  }

  private async exchange(
    url: string,
    json: string | undefined,
    maxBytes: number,
    signal: AbortSignal,
  ): Promise<Reply> {
    this.asked = new URL(url).origin;
    const response = await fetch(url, {
      method: json === undefined ? "GET" : "POST",
      body: json,
      // `accept` asks the public server for its errors as JSON, not HTML.
      headers: {
        accept: "application/json",
        ...(json !== undefined && { "content-type": "application/json" }),
      },
      credentials: "omit",
      // Claims share one URL, and a browser's cache would make them queue behind each other.
      cache: "no-store",
      signal,
    }).catch(async ({ message }: Error) => {
      await this.checkForCors(this.asked, signal);
      throw new Error(`the server could not be reached (${message})`);
    });
    this.hasHeardServer = true;
    return {
      status: response.status,
      retryAfter: response.headers.get("retry-after"),
      body: await readText(response, maxBytes),
    };
  }

  /** A server that answers, though we never see a reply, lacks CORS headers. Once could be a server starting up. */
  private async checkForCors(server: string, signal: AbortSignal): Promise<void> {
    if (this.hasHeardServer || server === self.origin) return;
    const knock = fetch(server, {
      method: "HEAD",
      mode: "no-cors",
      credentials: "omit",
      cache: "no-store",
      signal,
    });
    this.hiddenAnswers = await knock.then(
      () => this.hiddenAnswers + 1,
      () => 0,
    );
    if (this.hiddenAnswers !== 2 || this.hasHeardServer) return;
    this.onBlocked(
      "cors",
      `${server} answers, but does not let this page read its replies. It must send Access-Control-Allow-Origin for ${self.origin}, and allow the content-type header. If it does, a proxy is answering for it: try again later.`,
    );
  }
}
