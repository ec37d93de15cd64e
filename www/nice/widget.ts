import { isPublic, placeName } from "../shared/address";
import type { WidgetWorkload } from "../widget/workload";
import { LONG_FIELD_SECONDS } from "./generated/constants";
import { WORDS } from "./widget-words";

export const niceWidget: WidgetWorkload<"nice"> = {
  name: "nice",
  attributes: ["mode"],
  words: WORDS,
  place: ({ server = "/" }) => (isPublic(server) ? "nicenumbers.net" : placeName(server)),
  work: ({ searched }) => searched,
  unsent: ({ unsent }) => unsent,
  timeLeft({ field }) {
    // Only a mid-out field goes at one pace from its start to its end.
    const seconds = field?.coordinate ? (field.secondsLeft ?? 0) : 0;
    if (seconds <= LONG_FIELD_SECONDS) return undefined;
    return (locale) => WORDS[locale.language].timeLeft(locale.roughTime(seconds));
  },
  news: ({ nice }) =>
    nice.map(({ number, base }) => [
      `${base}:${number}`,
      (locale) => WORDS[locale.language].found(locale.exact(BigInt(number)), base),
    ]),
};
