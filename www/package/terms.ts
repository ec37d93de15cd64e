import { readText } from "../worker/body";
import { LendwattError } from "./error";
import { rootUrl } from "./options";
import type { MiningTerms } from "./types.js";

const TIMEOUT_MS = 15_000;

/** Asks a Quantus relay who is paid, so that a visitor can be told before starting. */
export async function miningTerms(server: string = "/"): Promise<MiningTerms> {
  const root = rootUrl("server", server);
  try {
    const response = await fetch(`${root}/quantus/info`, {
      credentials: "omit",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const { source, payee } = JSON.parse(await readText(response));
    const isReal = (source === "node" || source === "stratum") && typeof payee === "string";
    if (isReal || (source === "practice" && payee === null)) return { source, payee };
    throw new Error("it did not say who is paid");
  } catch (cause) {
    // That is all that a browser tells of a request that it blocked.
    const cure =
      cause instanceof TypeError ? " Check its address, and that the page's connect-src allows it." : "";
    throw new LendwattError(
      "failed",
      `No Quantus relay answered at ${root}: ${(cause as Error).message}.${cure}`,
      { cause },
    );
  }
}
