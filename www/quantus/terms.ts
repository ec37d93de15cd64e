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
    if (failure.kind === "forbidden") {
      const message = `The relay could not be asked who is paid: ${failure.message}.`;
      throw new LendwattError("server-blocked", message, { cause: failure });
    }
    if (failure.trouble === "wrong-address" && server === undefined) throw noRelay(NO_SERVER_NAMED, failure);
    // A reply with no CORS headers looks the same as none at all.
    const mayBeUnreadable = failure.kind === "unreachable" && new URL(root).origin !== globalThis.origin;
    const doubt = ". If it is, it must be a Lendwatt server";
    throw noRelay(failure.message + (mayBeUnreadable ? doubt : ""), failure);
  });
  const { source, payee } = (reply ?? {}) as Record<string, unknown>;
  if ((source === "node" || source === "stratum") && typeof payee === "string") return { source, payee };
  if (source === "practice" && payee === null) return { source, payee };
  throw noRelay("it did not say who is paid. Check that the address is a Lendwatt server’s");
}
