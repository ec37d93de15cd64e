/** What `make.ts` and the tests of its samples agree on. */

import { listen } from "../browser/harness";
import type { User } from "../browser/program";

/** The server that the samples name. It does not exist: one on loopback answers for it, as the proxy. */
export const SERVER = "http://work.test";

/** The words of `base search` for the part that is left unfinished. A piece is several batches, so it can stop within one. */
export const PART_IN_HAND = ["48", "--part=2/1000"];

/** The record of the mode `auto`'s timings for that server. */
export const TIMINGS = "timings-397653f4754c4abc";

/** A server whose nice-only fields take a thread days. `claims` gets the mode of each that it gives. */
export async function serverOfLongFields() {
  const claims: string[] = [];
  const server = await listen((request, response) => {
    const route = request.url?.split("/").at(-1) ?? "";
    const claim = (base: number, start: bigint, size: bigint): void => {
      claims.push(route);
      const range = `"range_start":${start},"range_end":${start + size},"range_size":${size}`;
      response.end(`{"claim_id":${claims.length},"base":${base},${range}}`);
    };
    if (route === "niceonly") claim(62, 4473156762334864396992n, 10n ** 17n);
    else if (route === "detailed") claim(40, 2n * 10n ** 12n, 10n ** 6n);
    else if (route === "submit") response.end('"OK"');
    else response.writeHead(404).end('{"error":"not_found"}');
  });
  return Object.assign(server, { claims });
}

export function reachThrough(user: User, proxy: string): User {
  user.env = { ...user.env, HTTP_PROXY: proxy, http_proxy: proxy, NO_PROXY: undefined, no_proxy: undefined };
  return user;
}
