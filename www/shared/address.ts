/** Addresses, as people type them. */

import { badOptions, LendwattError } from "./error";

/** As `URL.parse`, which an old browser lacks. It must get as far as being told that it is too old. */
export function parseUrl(address: string | URL, base: string | undefined): URL | null {
  try {
    return new URL(address, base);
  } catch {
    return null;
  }
}

/** A server's address, with a scheme and no last slash. */
export function rootUrl(option: string, address: string): string {
  const typed = String(address).trim();
  if (isPublic(typed)) throw badOptions("Only the nice numbers search has a public server.");
  // A browser would take a quote for part of the host's name, and look that up.
  if (/["“”„‘’«»]|^['`]|['`]$/.test(typed)) {
    throw badOptions(`The ${option}’s address has quotes in it: ${typed}. Give it without them.`);
  }
  const url = parseUrl(withScheme(typed), globalThis.location?.href);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw badOptions(`The ${option} must be an address like https://example.org, not "${typed}".`);
  }
  if (/\.(m?js|wasm|html?)$/i.test(url.pathname)) {
    const folder = new URL(".", url).href.replace(/\/$/, "");
    throw badOptions(
      `${typed} is the address of a file, not of a ${option}. Leave the file’s name out: ${folder}`,
    );
  }
  refuseMixedContent(url);
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Whether this is the word that stands for a workload's public server. */
export function isPublic(address: string): boolean {
  return String(address).trim().toLowerCase() === "public";
}

/** A bare host gets https, unless it is one that seldom has a certificate. */
function withScheme(address: string): string {
  if (/^([a-z][\w+.-]*:\/\/|[./])/i.test(address)) return address;
  const isLocal = /^(localhost|[\d.]+|\[[\da-f:]+\])(:|\/|$)/i.test(address);
  return `${isLocal ? "http" : "https"}://${address}`;
}

/** The browser would block such requests, and tell a script only that they failed. WebKit blocks loopback too. */
export function refuseMixedContent({ protocol, hostname, origin }: URL): void {
  const isLoopback = /^((.+\.)?localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  const isAllowed = isLoopback && globalThis.navigator?.vendor !== "Apple Computer, Inc.";
  if (globalThis.location?.protocol === "https:" && protocol === "http:" && !isAllowed) {
    throw new LendwattError(
      "mixed-content",
      `An HTTPS page may not talk to ${origin}. Put that server behind HTTPS, and give its https:// address.`,
    );
  }
}

/** An address as a visitor would know it. */
export function placeName(address: string): string {
  const typed = address.trim();
  const absolute = (/^[./]/.test(typed) && parseUrl(typed, location.href)?.href) || typed;
  return absolute.replace(/^https?:\/\/|\/+$/gi, "");
}
