import { isPublic, placeName } from "../shared/address";
import type { WidgetWorkload } from "../widget/workload";

export const niceWidget: WidgetWorkload<"nice"> = {
  name: "nice",
  attributes: ["mode"],
  texts: {
    title: "Help search for nice numbers",
    about:
      "Lend this device’s spare compute to the search for a number whose square and cube use every digit once. It runs until you stop it or leave.",
    destination: "Results go to",
    rate: "Numbers a second",
    work: "Numbers searched",
    accepted: "Fields accepted",
  },
  place: ({ server = "/" }) => (isPublic(server) ? "nicenumbers.net" : placeName(server)),
  work: ({ searched }) => searched,
  news: ({ nice }) =>
    nice.map(
      ({ number, base }) =>
        `You found a nice number: ${BigInt(number).toLocaleString("en")}, in base ${base}!`,
    ),
};
