/** To a script, a request that the Content-Security-Policy forbids fails just as one that reached no one. */

/** The browser tells of a violation in a task of its own, which may come after the request has failed. */
const GRACE_MS = 100;

export class ForbiddenByPolicy extends Error {
  constructor(origin: string) {
    super(`this page’s Content-Security-Policy forbids it. Add ${origin} to connect-src`);
  }
}

/** As `fetch`, but it throws `ForbiddenByPolicy` where that is the cause. */
export async function fetchUnderPolicy(url: string | URL, options?: RequestInit): Promise<Response> {
  const { origin } = new URL(url, globalThis.location?.href);
  let isForbidden = false;
  const note = ({ disposition, effectiveDirective, blockedURI }: SecurityPolicyViolationEvent): void => {
    const isOurs = blockedURI === origin || blockedURI.startsWith(`${origin}/`);
    isForbidden ||= isOurs && disposition === "enforce" && effectiveDirective === "connect-src";
  };
  globalThis.document?.addEventListener("securitypolicyviolation", note);
  try {
    return await fetch(url, options);
  } catch (error) {
    await new Promise((resolve) => setTimeout(resolve, GRACE_MS));
    throw isForbidden ? new ForbiddenByPolicy(origin) : error;
  } finally {
    globalThis.document?.removeEventListener("securitypolicyviolation", note);
  }
}
