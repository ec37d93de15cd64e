/** Codes for why a run waits or has failed, so that a site can say it in words of its own. */

/** How the last request to the server went wrong. */
export type RequestTrouble = "unreachable" | "busy" | "wrong-address" | "refused";

/** A rule of the visitor's that pauses the work. */
export type Hold = "on-battery" | "tab-hidden";

export type WaitReason = Hold | RequestTrouble | "no-work" | "search-finished";
export type ErrorReason = RequestTrouble | "no-gpu" | "banned";

/** Null for a reply that an API might give when all is well. */
export function troubleWith({ ok, status, headers }: Response): RequestTrouble | null {
  if (status === 408 || status === 429 || status >= 500) return "busy";
  if (status === 404 || status === 405) return "wrong-address";
  if (!ok) return "refused";
  // A site answers a path that it does not know with its own page, and so does a network that wants a login.
  return headers.get("content-type")?.includes("html") ? "wrong-address" : null;
}
