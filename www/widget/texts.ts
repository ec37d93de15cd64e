/** Chooses the widget's words: the site's own from the attributes `text-NAME`, or else those of its language. */

import type { LendwattError, Status } from "../package";
import type { Locale } from "./language";
import { WORDS } from "./words";
import type { Words } from "./words/words";
import { type WidgetWorkload, WORKLOAD_TEXTS, type WorkloadWords } from "./workload";

export type TextName = keyof Words["controls"] | keyof Words["states"] | keyof WorkloadWords;

export const TEXT_ATTRIBUTES: string[] = [
  ...Object.keys(WORDS.en.controls),
  ...Object.keys(WORDS.en.states),
  ...WORKLOAD_TEXTS,
].map((name) => `text-${name}`);

/** With its language, for screen readers and for the choice of fonts. */
export interface Text {
  words: string;
  lang: string;
  /** The site's own texts run in the page's direction. Every built-in language runs from left to right. */
  isSitesOwn?: boolean;
}

export type Progress = Pick<Status, "state" | "reason" | "canTryNow" | "rate"> & {
  unsent: number;
  /** Of the work in hand, if that is long. */
  timeLeft?: ((locale: Locale) => string) | undefined;
};

export class Texts {
  readonly #words: Words;

  constructor(
    private readonly element: Element,
    private readonly workload: WidgetWorkload | undefined,
    readonly locale: Locale,
  ) {
    this.#words = WORDS[locale.language];
  }

  named(name: TextName): Text {
    const { controls, states } = this.#words;
    const workloadWords = this.workload?.words[this.locale.language] ?? { title: "Lendwatt" };
    const all: Partial<Record<TextName, string>> = { ...controls, ...states, ...workloadWords };
    if (name === "idle") all.idle = states.idle.replace("#", () => this.#quotable(this.named("start")));
    return this.#replacement(name) ?? this.#builtIn(all[name]);
  }

  status({ state, reason, unsent, timeLeft }: Progress): Text {
    const { reasons, retrying } = this.#words;
    if (reason === "on-battery" || reason === "tab-hidden") {
      return this.#replacement("paused") ?? this.#builtIn(reasons[reason]);
    }
    const replacement = this.#replacement(state);
    if (replacement) return replacement;

    const sentences = state === "waiting" && reason !== null ? [] : [this.named(state).words];
    if (state === "searching" && timeLeft) sentences.push(timeLeft(this.locale));
    if (reason !== null) sentences.push(reasons[reason]);
    if (reason !== null && reason !== "search-finished") sentences.push(retrying);
    // At other times a result is unsent for only a moment.
    const isHeldUp = reason !== null || state === "stopped";
    if (unsent > 0 && isHeldUp) sentences.push(this.locale.plural(unsent, this.#words.unsent));
    return this.#builtIn(...sentences);
  }

  /** What the visitor is told, and then the package's English, which names the cure for the site's owner. */
  error({ code, reason, message }: LendwattError): Text[] {
    const { reasons, errors } = this.#words;
    // The message quotes the server, whose codes would mean nothing to a visitor.
    if (reason === "refused") return [this.#builtIn(reasons.refused)];
    const detail = { words: message, lang: "en" };
    if (this.locale.language === "en") return [detail];
    if (reason) return [this.#builtIn(reasons[reason]), detail];
    if (code === "unsupported-browser") return [this.#builtIn(errors.browser), detail];
    return [this.#builtIn(code === "failed" ? errors.other : errors.site), detail];
  }

  /** A blank one is ignored, so that no button loses its name. */
  #replacement(name: TextName): Text | undefined {
    const words = this.element.getAttribute(`text-${name}`)?.trim();
    return words ? { words, lang: this.locale.tag ?? "", isSitesOwn: true } : undefined;
  }

  /** Unicode's isolates keep a right-to-left label's punctuation with it, inside a built-in sentence. */
  #quotable({ words, isSitesOwn }: Text): string {
    return isSitesOwn ? `\u2068${words}\u2069` : words;
  }

  #builtIn(...sentences: (string | undefined)[]): Text {
    const { language } = this.locale;
    const space = language === "ja" || language === "zh" ? "" : " ";
    return { words: sentences.join(space), lang: language };
  }
}
