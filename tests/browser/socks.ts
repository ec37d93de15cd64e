/** A SOCKS5 proxy that knows only some names, which no resolver does. */

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

const BY_NAME = 3;
const NO_LOGIN_NEEDED = Buffer.from([5, 0]);
const CONNECTED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);

export interface SocksProxy extends Disposable {
  url: string;
  /** Each `NAME:PORT` that was asked for, in order. */
  asked: string[];
}

/** `routes` gives the address on loopback for each `NAME:PORT`. It hangs up on any other. */
export async function socksProxy(routes: Record<string, string>): Promise<SocksProxy> {
  const asked: string[] = [];
  const server = createServer((client) => {
    client.on("error", () => {});
    const carry = (request: Buffer): void => {
      const host = request[3] === BY_NAME ? String(request.subarray(5, -2)) : "an address";
      const wanted = `${host}:${request.readUInt16BE(request.length - 2)}`;
      asked.push(wanted);
      const port = routes[wanted]?.split(":")[1];
      if (!port) {
        client.destroy();
        return;
      }
      client.write(CONNECTED);
      client.pipe(connect(Number(port), "127.0.0.1").on("error", () => client.destroy())).pipe(client);
    };
    client.once("data", () => client.once("data", carry).write(NO_LOGIN_NEEDED));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    asked,
    url: `socks5://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => server.close(),
  };
}
