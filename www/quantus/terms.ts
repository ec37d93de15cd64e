import { rootUrl } from "../shared/address";
import { LendwattError } from "../shared/error";
import { get, readText } from "../shared/http";
import type { MiningTerms } from "./types.js";

/** Asks a Quantus relay who is paid, so that a visitor can be told before starting. */
export async function miningTerms(server: string = "/"): Promise<MiningTerms> {
  const root = rootUrl("server", server);
  try {
    const response = await get(`${root}/quantus/info`);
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
