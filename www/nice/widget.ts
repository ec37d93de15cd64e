import { isPublic, placeName } from "../shared/address";
import type { WidgetWorkload } from "../widget/workload";
import { WORDS } from "./widget-words";

export const niceWidget: WidgetWorkload<"nice"> = {
  name: "nice",
  attributes: ["mode"],
  words: WORDS,
  place: ({ server = "/" }) => (isPublic(server) ? "nicenumbers.net" : placeName(server)),
  work: ({ searched }) => searched,
  unsent: ({ unsent }) => unsent,
  news: ({ nice }) =>
    nice.map(({ number, base }) => [
      `${base}:${number}`,
      (locale) => WORDS[locale.language].found(locale.exact(BigInt(number)), base),
    ]),
};
