/** What `make.ts` and the tests of its samples agree on. */

import type { User } from "../browser/program";

/** The server that the samples name. It does not exist: one on loopback answers for it, as the proxy. */
export const SERVER = "http://work.test";

/** The words of `base search` for the part that is left unfinished. */
export const PART_IN_HAND = ["40", "--part=2/50"];

export function reachThrough(user: User, proxy: string): User {
  user.env = { ...user.env, HTTP_PROXY: proxy, http_proxy: proxy, NO_PROXY: undefined, no_proxy: undefined };
  return user;
}
