import type { AcceptedField, ContributorOptions, NiceMode } from "lendwatt";
import { bindDestination } from "../../page/destination";
import { byId } from "../../page/dom";
import { progressText, type RateParts, scale, shortCount, steadyDigits } from "../../page/format";
import type { PageWorkload, Variant } from "../../page/workload";
import { countAcceptedField, followFields } from "./fields-view";
import { noteFinds, readKeptFinds } from "./kept-finds";
import { KNOWN_ANSWERS } from "./known-answers";
import { leaderboard } from "./leaderboard";
import { fillModeFromLink, modeMenu, readMode, showMarkupOfMode } from "./mode";
import { groupProgress } from "./progress";
import { scanRange } from "./scan";
import { resetNiceView, showNiceStatus } from "./view";
import "./nice.css";

const username = byId("username", HTMLInputElement);

const PANELS = [groupProgress, leaderboard];

const VARIANTS: Record<NiceMode, Variant> = {
  detailed: { benchmark: "nice-detailed", totals: "nice", knownAnswers: KNOWN_ANSWERS.detailed },
  niceonly: { benchmark: "nice-only", totals: "nice-only", knownAnswers: KNOWN_ANSWERS.niceonly },
};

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
  fillFromLink: fillModeFromLink,
  bindSettings: () => bindDestination("nice", "api-base"),
  variant: () => VARIANTS[readMode()],
  enter(left: AbortSignal, onNewVariant: () => void): void {
    const followMode = (): void => {
      showMarkupOfMode();
      resetNiceView();
      onNewVariant();
    };
    showMarkupOfMode();
    modeMenu.addEventListener("change", followMode, { signal: left });
    followFields(left);
    for (const panel of PANELS) panel.follow(left);
    void readKeptFinds();
  },
  readOptions: () => ({ mode: readMode(), username: username.value }),
  showStatus: showNiceStatus,
  progress: ({ field }) => (field ? progressText(field.progress, field.secondsLeft) : ""),
  reset: resetNiceView,
  onResult({ base, numbers }: AcceptedField, options: ContributorOptions<"nice">): void {
    noteFinds(numbers.map((find) => ({ base, ...find })));
    countAcceptedField(options);
    for (const panel of PANELS) panel.noteResult();
  },
  scan: scanRange,
};
