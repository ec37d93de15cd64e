import { byId } from "../dom";
import { type RateParts, scale, shortCount, steadyDigits } from "../format";
import type { PageWorkload } from "../workload";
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
  readOptions: () => ({ username: username.value.trim() || "anonymous" }),
  showStatus: showNiceStatus,
  onResult: countAcceptedField,
  scan: scanRange,
};
