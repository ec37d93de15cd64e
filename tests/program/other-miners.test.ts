/** The commands that pools publish for other miners, which the miner's guide names. */

import { test } from "node:test";
import { ADDRESS, ON_ONE_THREAD, User } from "../browser/program";
import { startUpstream } from "../browser/upstream";

const COMMANDS = {
  "SRBMiner-MULTI": (pool) =>
    `--algorithm-gpu quantus --pool ${pool} --wallet ${ADDRESS} --worker rig --password x`,
  "krig and PeakMiner": (pool) => `--coin quantus --url stratum+tcp://${pool} --user ${ADDRESS}/rig --no-tui`,
};

for (const [miner, command] of Object.entries(COMMANDS))
  test(`a command for ${miner} mines`, async () => {
    await using user = new User();
    await using pool = await startUpstream("tcp", 2000);
    const run = user.start("quantus", ...command(pool.address).split(" "), "--json", ...ON_ONE_THREAD);
    await run.until(
      ({ credited, shares }) => credited?.startsWith(ADDRESS) && credited.endsWith("rig") && shares.accepted,
    );
  });
