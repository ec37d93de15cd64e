/** Checks the options of the nice numbers search. */

import { MAX_NAME_CHARS } from "../generated/constants";
import { oneOf } from "../package/options";
import { isPublic, rootUrl } from "../shared/address";
import { badOptions } from "../shared/error";
import { MODES, PUBLIC_SERVER } from "./generated/constants";
import type { NiceMode } from "./types";

/** Results are stored and counted apart for each. */
export function checkDestination({ server = "/", mode }: { server?: string; mode?: string }): {
  root: string;
  mode: NiceMode;
} {
  return { root: isPublic(server) ? PUBLIC_SERVER : rootUrl("server", server), mode: checkMode(mode) };
}

export function checkMode(mode: string = "detailed"): NiceMode {
  // The benchmark's name has a hyphen, so people will write one here.
  return oneOf("mode", String(mode).replace(/nice-only/i, "niceonly"), MODES);
}

export function checkName(name: string | undefined): string {
  const tidy = String(name ?? "")
    .trim()
    .toWellFormed();
  if (tidy.length > 2 * MAX_NAME_CHARS || [...tidy].length > MAX_NAME_CHARS) {
    throw badOptions(`The name may have at most ${MAX_NAME_CHARS} characters.`);
  }
  if (/\p{Cc}/u.test(tidy)) throw badOptions("The name may have no control characters, such as tabs.");
  return tidy || "anonymous";
}
