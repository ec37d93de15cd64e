/** The commands that pools publish for other miners. The miner's guide names these miners, and no others. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ADDRESS, ON_ONE_THREAD, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";

/** For each miner, the kind of server and the words after the program's name. */
const COMMANDS = {
  "SRBMiner-MULTI": [
    ["tcp", `--algorithm-gpu quantus --pool POOL --wallet ${ADDRESS} --worker rig --password x`],
    [
      "tls",
      `--disable-cpu --algorithm quantus --pool POOL#PIN --tls true --wallet ${ADDRESS}.rig --api-enable --api-port 21550`,
    ],
  ],
  krig: [["tls", `--no-tui --coin quantus --url stratum+ssl://POOL#PIN --user ${ADDRESS}/rig`]],
  PeakMiner: [["tcp", `--coin quantus -o POOL -u ${ADDRESS} -w rig`]],
  "quantus-miner": [
    ["node", "serve --node-addr POOL --auth-token TOKEN --tls-cert-sha256 PIN --cpu-workers 1"],
  ],
};

for (const [miner, commands] of Object.entries(COMMANDS))
  test(`commands for ${miner} mine`, async () => {
    for (const [kind, command] of commands) {
      await using user = new User();
      await using server = await startUpstream(kind, 2000);
      const values = { POOL: server.address, PIN: server.pin, TOKEN: server.token };
      const words = command.replace(/POOL|PIN|TOKEN/g, (name) => values[name]).split(" ");
      const run = user.start("quantus", ...words, "--json", ...ON_ONE_THREAD);
      const { credited } = await run.until(({ shares }) => shares?.accepted || shares?.sent);
      await server.until("accepted");
      if (kind !== "node") assert.match(credited, new RegExp(`^${ADDRESS}[./]rig$`));
    }
  });

test("the guide names the miners whose commands are tested", () => {
  const guide = readFileSync("docs/guides/miner.md", "utf8").replace(/\s+/g, " ").replaceAll("`", "");
  const [, names] = guide.match(/Commands for (.*?) are tested/);
  assert.deepEqual(names.split(/, | and /), Object.keys(COMMANDS));
});
