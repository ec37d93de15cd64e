/** The language of the widget's words, and the way of writing its numbers. */

const LANGUAGES = ["en", "de", "fr", "es", "pt", "ru", "ja", "ko", "zh"] as const;
export type Language = (typeof LANGUAGES)[number];

/** A sentence for each of a language's plural categories, with `#` for the count. */
export type Plurals = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/** The nearest `lang`, also from inside another element's shadow tree. */
function nearestTag(element: Element): string | undefined {
  const tag = element.closest("[lang]")?.getAttribute("lang") ?? undefined;
  const { host } = element.getRootNode() as Partial<ShadowRoot>;
  return tag ?? (host?.nodeType === Node.ELEMENT_NODE ? nearestTag(host) : undefined);
}

function parseTag(tag: string = ""): Intl.Locale | undefined {
  try {
    // Sites often write a POSIX name, such as pt_BR.
    return new Intl.Locale(tag.trim().replaceAll("_", "-"));
  } catch {
    return undefined;
  }
}

export class Locale {
  /** Such as `pt-BR`. Undefined if the page names none, and numbers are then written as the browser's own. */
  readonly tag: string | undefined;
  /** English, for a language that the widget does not have. */
  readonly language: Language;

  constructor(element: Element) {
    const locale = parseTag(nearestTag(element));
    this.tag = locale?.baseName;
    this.language = LANGUAGES.find((language) => language === locale?.language) ?? "en";
  }

  exact(count: number | bigint): string {
    return count.toLocaleString(this.tag);
  }

  /** Such as `2.5B`. */
  compact(count: number): string {
    return count.toLocaleString(this.tag, { notation: "compact", maximumSignificantDigits: 3 });
  }

  percent(percentage: number): string {
    return (percentage / 100).toLocaleString(this.tag, { style: "percent" });
  }

  /** In steps of five minutes, or in hours, so that a wavering rate seldom changes it. */
  roughTime(seconds: number): string {
    const minutes = 5 * Math.round(seconds / 300);
    const [count, unit] = minutes < 120 ? [minutes, "minute"] : [Math.round(minutes / 60), "hour"];
    return count.toLocaleString(this.language, { style: "unit", unit, unitDisplay: "long" });
  }

  plural(count: number, sentences: Plurals): string {
    const category = new Intl.PluralRules(this.language).select(count);
    return (sentences[category] ?? sentences.other).replace("#", this.exact(count));
  }
}

/** Calls `onChange` when a `lang` changes in any tree that holds the element, until `signal` aborts. */
export function watchLanguage(element: Element, onChange: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(onChange);
  let inner: Node | undefined = element;
  while (inner?.nodeType === Node.ELEMENT_NODE) {
    const root: Node = inner.getRootNode();
    observer.observe(root, { subtree: true, attributeFilter: ["lang"] });
    inner = (root as Partial<ShadowRoot>).host;
  }
  signal.addEventListener("abort", () => observer.disconnect());
}
