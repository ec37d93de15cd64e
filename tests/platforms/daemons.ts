/** Other projects' servers, which a test starts on loopback. */

import { once } from "node:events";
import { createServer } from "node:net";
import { Run } from "../browser/program";

/** They end in the reverse of the order in which they began. */
export class Daemons {
  runs = [];

  start(words, options) {
    this.runs.unshift(new Run(words, options));
  }

  logs() {
    return this.runs.map((run) => run.log.slice(-3000)).join("\n");
  }

  async [Symbol.asyncDispose]() {
    for (const run of this.runs) await run[Symbol.asyncDispose]();
  }
}

/** For servers that cannot be told to choose a port themselves. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}
