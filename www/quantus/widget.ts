import { placeName } from "../shared/address";
import type { Language } from "../widget/language";
import type { Disclosure, Notice, WidgetWorkload } from "../widget/workload";
import { miningTerms } from "./terms";
import { WORDS } from "./widget-words";

/** No one is paid for practice. */
function noticeOf(language: Language, payee: string | null): Notice {
  const words = WORDS[language];
  return {
    warning: words.warning,
    detail: payee === null ? words.practice : words.payee,
    recipient: payee ?? "",
  };
}

export const quantusWidget: WidgetWorkload<"quantus"> = {
  name: "quantus",
  attributes: ["pool"],
  words: WORDS,
  firstNotice: (language) => ({ warning: WORDS[language].warning, detail: "", recipient: "" }),
  async disclose({ server, pool }): Promise<Disclosure<"quantus">> {
    if (pool !== undefined) {
      return { notice: (language) => noticeOf(language, WORDS[language].operatorOf(placeName(pool))) };
    }
    const terms = await miningTerms(server);
    return { notice: (language) => noticeOf(language, terms.payee), options: { terms } };
  },
  place: ({ server = "/", pool }) => placeName(pool ?? server),
  work: ({ hashes }) => hashes,
  warning: ({ upstreamRefusal }) => (upstreamRefusal ? (language) => WORDS[language].poolRefuses : undefined),
};
