import { rootUrl } from "../shared/address";
import { badOptions } from "../shared/error";

/** As `rootUrl`. A pool's own address is the likeliest mistake, since it is what every native miner takes. */
export function miningRoot(option: "server" | "pool", address: string): string {
  if (/^\s*(stratum[\w+]*|tcp|tls|ssl):\/\//i.test(address)) {
    throw badOptions(
      "A browser cannot connect to a stratum pool. Run a relay, with lendwatt serve --stratum and the pool’s address, and give the relay’s address as the server, with no pool.",
    );
  }
  return rootUrl(option, address);
}
