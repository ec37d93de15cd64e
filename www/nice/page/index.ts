import type { AcceptedField, ContributorOptions, NiceMode, NiceStatus } from "lendwatt";
import { readDestination } from "../../page/destination";
import { byId } from "../../page/dom";
import {
  progressText,
  type RateFormat,
  type RateParts,
  scale,
  shortCount,
  steadyDigits,
} from "../../page/format";
import type { PageWorkload, Variant } from "../../page/workload";
import { offerBest, watchBest } from "./best";
import type { FieldCounter } from "./fields-view";
import { loadKeptFinds, noteFinds, offerExport } from "./kept-finds";
import { KNOWN_ANSWERS } from "./known-answers";
import { leaderboard } from "./leaderboard";
import { modeMenu, readMode, showMarkupOfMode } from "./mode";
import { showOdds } from "./odds-view";
import { groupProgress } from "./progress";
import type { NiceRecords } from "./records";
import { scanRange } from "./scan";
import { resetNiceView, showNiceStatus } from "./view";
import "./nice.css";

const username = byId("username", HTMLInputElement);

const PANELS = [groupProgress, leaderboard];

const VARIANTS: Record<NiceMode, Variant> = {
  detailed: { benchmark: "nice-detailed", totals: "nice", knownAnswers: KNOWN_ANSWERS.detailed },
  niceonly: { benchmark: "nice-only", totals: "nice-only", knownAnswers: KNOWN_ANSWERS.niceonly },
};

const RATE_FORMAT: RateFormat = {
  parts(rate: number): RateParts {
    const { value, magnitude } = scale(rate);
    return { value: steadyDigits(value), unit: `${magnitude.word} numbers a second`.trim() };
  },
  axisLabel: shortCount,
};

async function loadRecords(records: NiceRecords): Promise<void> {
  for (const find of await records.bestFinds().catch(() => [])) offerBest(find);
  await loadKeptFinds(records);
}

/** `in-browser.ts` and `in-app.ts` each supply the parts that differ. */
export function nicePage(records: NiceRecords, fields: FieldCounter): PageWorkload<"nice"> {
  offerExport(records);
  watchBest((best) => records.keepBest?.(best));
  const reset = (): void => {
    resetNiceView();
    fields.reset();
  };
  return {
    name: "nice",
    activityName: "Searching",
    rateFormat: RATE_FORMAT,
    variant: () => VARIANTS[readMode()],
    enter(left: AbortSignal, onNewVariant: () => void): void {
      const followMode = (): void => {
        showMarkupOfMode();
        reset();
        onNewVariant();
      };
      showMarkupOfMode();
      showOdds(null);
      modeMenu.addEventListener("change", followMode, { signal: left });
      fields.follow?.(left);
      for (const panel of PANELS) panel.follow(left);
      void loadRecords(records);
    },
    readOptions: () => ({ server: readDestination(), mode: readMode(), username: username.value }),
    showStatus(status: NiceStatus): void {
      showNiceStatus(status);
      fields.showStatus(status);
    },
    progress: ({ field }) => (field ? progressText(field.progress, field.secondsLeft) : ""),
    reset,
    onResult({ base, numbers }: AcceptedField, options: ContributorOptions<"nice">): void {
      noteFinds(numbers.map((find) => ({ base, ...find })));
      fields.countAccepted?.(options);
      for (const panel of PANELS) panel.noteResult();
    },
    scan: scanRange,
  };
}
