/** The engine's HTTP. Its other half is `src/web/platform.rs`. */

import { NO_SERVER_NAMED, readText, UNREACHABLE } from "../shared/http";
import { confirmLeases } from "./leases";
import { reportFailure } from "./report";

/** A proxy's 502 has no CORS headers either, so only time tells it from a server that never sends them. */
const CORS_PATIENCE_MS = 30_000;

export interface Reply {
  status: number;
  retryAfter: string | null;
  body: string;
}

/** As the engine's `NoReply`. The engine times its own requests. */
export interface NoReply {
  /** A clause that names the cause and the cure. */
  why: string;
  isMisconfigured: boolean;
}

export interface Exchange {
  outcome: Promise<Reply | NoReply>;
  abort(): void;
}

/** A browser does not tell a script why a request failed, so the cause is worked out. */
export class Network {
  private hasHeardServer: boolean = false;
  private hasHeardApi: boolean = false;
  /** Since when the server has answered every time, though never so that we could read it. */
  private hiddenSince: number | null = null;
  private asked: string = "";

  constructor(private readonly isServerUnnamed: boolean) {
    self.addEventListener("securitypolicyviolation", ({ effectiveDirective, disposition }) => {
      if (effectiveDirective !== "connect-src" || disposition !== "enforce") return;
      reportFailure(
        "server-blocked",
        `Requests are blocked. Add ${this.asked} to connect-src in the Content-Security-Policy.`,
      );
    });
  }

  /** A POST if there is `json`, otherwise a GET. */
  send(url: string, json: string | undefined, maxBytes: number): Exchange {
    const controller = new AbortController();
    const outcome = this.exchange(url, json, maxBytes, controller.signal);
    return { outcome, abort: () => controller.abort() };
  }

  private async exchange(
    url: string,
    json: string | undefined,
    maxBytes: number,
    signal: AbortSignal,
  ): Promise<Reply | NoReply> {
    this.asked = new URL(url).origin;
    if (json !== undefined) await confirmLeases();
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
    }).catch(() => null);
    if (!response) return { why: await this.explainFailure(this.asked, signal), isMisconfigured: false };
    this.hasHeardServer = true;
    if (this.isOwnSiteByMistake(response)) return { why: NO_SERVER_NAMED, isMisconfigured: true };
    return readText(response, maxBytes).then(
      (body) => ({ status: response.status, retryAfter: response.headers.get("retry-after"), body }),
      ({ message }: Error) => ({ why: message, isMisconfigured: false }),
    );
  }

  /** A site answers a path that it does not know with 404, or with its own page. */
  private isOwnSiteByMistake({ ok, status, headers }: Response): boolean {
    this.hasHeardApi ||= ok && /json/.test(headers.get("content-type") ?? "");
    return this.isServerUnnamed && !this.hasHeardApi && (ok || status === 404 || status === 405);
  }

  private async explainFailure(server: string, signal: AbortSignal): Promise<string> {
    if (!navigator.onLine) return "this device is offline, so the server could not be reached";
    if (this.hasHeardServer || server === self.origin) return UNREACHABLE;
    if (!(await answers(server, signal))) {
      this.hiddenSince = null;
      return UNREACHABLE;
    }
    this.hiddenSince ??= Date.now();
    if (Date.now() - this.hiddenSince >= CORS_PATIENCE_MS && !this.hasHeardServer) {
      reportFailure(
        "cors",
        `${server} answers, but does not let this page read its replies. Check that it is a Lendwatt server. It must send Access-Control-Allow-Origin for ${self.origin}, and allow the content-type header. If it does, a proxy is answering for it: try again later.`,
      );
    }
    return "this page may not read the reply, which may be a proxy’s while the server restarts. If this lasts, check that the address is a Lendwatt server’s, and its CORS headers";
  }
}

/** Whether anything answers there, readably or not. */
function answers(server: string, signal: AbortSignal): Promise<boolean> {
  return fetch(server, {
    method: "HEAD",
    mode: "no-cors",
    credentials: "omit",
    cache: "no-store",
    signal,
  }).then(
    () => true,
    () => false,
  );
}
