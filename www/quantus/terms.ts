import { NO_SERVER_NAMED } from "../generated/constants";
import { LendwattError } from "../shared/error";
import { getJson, type RequestFailure } from "../shared/http";
import { miningRoot } from "./address";
import type { MiningTerms } from "./types.js";

/** Asks a Quantus relay who is paid, so that a visitor can be told before starting. */
export async function miningTerms(server?: string): Promise<MiningTerms> {
  const root = miningRoot("server", server ?? "/");
  const noRelay = (why: string, cause?: RequestFailure): LendwattError =>
    new LendwattError("failed", `No Quantus relay answered at ${root}: ${why}.`, {
      cause,
      mayPass: cause?.mayPass,
      reason: cause?.trouble ?? "wrong-address",
    });

  const reply = await getJson(`${root}/quantus/info`).catch((failure: RequestFailure) => {
    if (failure.trouble === "wrong-address" && server === undefined) throw noRelay(NO_SERVER_NAMED, failure);
    // A request that the browser has blocked looks the same as one that reached no one.
    const mayBeBlocked = failure.kind === "unreachable" && new URL(root).origin !== globalThis.origin;
    const doubt = ". If it is, it must be a Lendwatt server, and this page’s connect-src must allow it";
    throw noRelay(failure.message + (mayBeBlocked ? doubt : ""), failure);
  });
  const { source, payee } = (reply ?? {}) as Record<string, unknown>;
  if ((source === "node" || source === "stratum") && typeof payee === "string") return { source, payee };
  if (source === "practice" && payee === null) return { source, payee };
  throw noRelay("it did not say who is paid. Check that the address is a Lendwatt server’s");
}
