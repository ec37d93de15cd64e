// Requests to `lendwatt app`, which serves this page as its control panel. Their other half is `src/app/routes.rs`.

import type { Problem } from "./generated/types";

const KEY_NAME = "lendwatt-app-key";
/** A browser drops its requests when the computer sleeps or changes network, even those on loopback. */
const READ_RETRY_DELAYS_MS = [200, 1000];

/** The app cannot be commanded from this page any more. */
export class AppLost extends Error {}

/** The app will not do as it was asked. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

let key: Promise<string> | undefined;
let hasQuit = false;

/** Only a read is repeated, since an order may have been obeyed. */
async function fetchPatiently(path: string, request: RequestInit): Promise<Response> {
  for (const delay of request.method === "GET" ? READ_RETRY_DELAYS_MS : []) {
    const reply = await fetch(path, request).catch(() => null);
    if (reply) return reply;
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
  return fetch(path, request);
}

async function send(path: string, request: RequestInit, body?: unknown): Promise<string> {
  const headers = { ...request.headers, "content-type": "application/json" };
  const reply = await fetchPatiently(path, { ...request, headers, body: JSON.stringify(body) }).catch(
    (cause) => {
      request.signal?.throwIfAborted();
      if (hasQuit) throw new AppLost("Lendwatt has quit. You can close this tab.", { cause });
      throw new AppLost("Lendwatt is not running. Start it again to open a new page.", { cause });
    },
  );
  if (reply.status === 401)
    throw new AppLost("This page has no key. Start Lendwatt again to open one that has.");
  const text = await reply.text();
  if (reply.status === 422) throw new Refusal(JSON.parse(text));
  if (!reply.ok) throw new Error(text || "Lendwatt could not do that. Reload this page.");
  return text;
}

/** The address has the key or a ticket for it. It is moved out of sight, to where a reload finds it. */
async function findKey(): Promise<string> {
  const fragment = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  addEventListener("hashchange", () => location.reload());
  const ticket = new URLSearchParams(fragment).get("ticket");
  const given = ticket ? JSON.parse(await send("/app/key", { method: "POST" }, ticket)) : fragment;
  try {
    if (given) sessionStorage.setItem(KEY_NAME, given);
    return sessionStorage.getItem(KEY_NAME) ?? "";
  } catch {
    return given;
  }
}

export async function ask(
  method: string,
  path: string,
  body?: unknown,
  signal?: AbortSignal,
): Promise<string> {
  key ??= findKey();
  const authorization = `Bearer ${encodeURIComponent(await key)}`;
  return send(path, { method, signal, headers: { authorization } }, body);
}

export async function get<Reply>(path: string): Promise<Reply> {
  return JSON.parse(await ask("GET", path));
}

export async function quit(): Promise<void> {
  hasQuit = true;
  await ask("POST", "/run/leave");
}
