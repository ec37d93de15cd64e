import type { AcceptedField } from "lendwatt";
import { byId } from "../dom";
import { type RateParts, scale, shortCount, steadyDigits } from "../format";
import type { PageWorkload } from "../workload";
import { noteFinds, readKeptFinds } from "./kept-finds";
import { KNOWN_ANSWERS } from "./known-answers";
import { followLeaderboard, refreshLeaderboard } from "./leaderboard";
import { scanRange } from "./scan";
import { countAcceptedField, showNiceStatus } from "./view";

const username = byId("username", HTMLInputElement);

export const nice: PageWorkload<"nice"> = {
  name: "nice",
  activityName: "Searching",
  rateFormat: {
    parts(rate: number): RateParts {
      const { value, magnitude } = scale(rate);
      return { value: steadyDigits(value), unit: `${magnitude.word} numbers a second`.trim() };
    },
    axisLabel: shortCount,
  },
  benchmark: "nice-detailed",
  knownAnswers: KNOWN_ANSWERS,
  enter(left: AbortSignal): void {
    followLeaderboard(left);
    void readKeptFinds();
  },
  readOptions: () => ({ username: username.value.trim() || "anonymous" }),
  showStatus: showNiceStatus,
  onResult({ base, numbers }: AcceptedField): void {
    noteFinds(numbers.map((find) => ({ base, ...find })));
    countAcceptedField();
    refreshLeaderboard();
  },
  scan: scanRange,
};
