/** The widget's shadow tree. It draws what it is given and decides nothing. */

import type { Comfort, LendwattError } from "../package";
import { create, setText } from "../shared/dom";
import { Backdrop } from "./backdrop";
import { STYLE } from "./style";
import type { Progress, Text, TextName, Texts } from "./texts";
import type { Counts, Notice } from "./workload";

export interface ViewState {
  texts: Texts;
  /** Where the results go. Null if the workload is unknown, and then only the error is shown. */
  place: string | null;
  notice: Notice | undefined;
  progress: Progress;
  warning: string | undefined;
  news: string[];
  totals: Counts;
  error: LendwattError | null;
  /** It is `failed` if another try may help, and `misconfigured` if none will. */
  readiness: "preparing" | "failed" | "misconfigured" | "ready" | "running";
}

function showText(element: HTMLElement, text: Text | undefined): void {
  setText(element, text?.words ?? "");
  if (text && element.lang !== text.lang) element.lang = text.lang;
  element.classList.toggle("own", text?.isSitesOwn === true);
  element.classList.toggle("built-in", text?.isSitesOwn !== true);
}

export class View {
  readonly start = create("button", { id: "start", type: "button", "aria-describedby": "notice" });
  readonly stop = create("button", { id: "stop", type: "button" });
  readonly retry = create("button", { id: "retry", type: "button" });
  readonly tryNow = create("button", { id: "try-now", type: "button" });
  readonly intensity = create("input", { id: "intensity", type: "range", min: "1", max: "100" });
  readonly battery = create("input", { type: "checkbox" });

  readonly #root: ShadowRoot;
  readonly #backdrop: Backdrop;
  readonly #labels = {
    title: create("p", { id: "title" }),
    about: create("p", { id: "about" }),
    destination: create("span"),
    intensity: create("label", { for: "intensity" }),
    battery: create("span"),
    rate: create("dt"),
    work: create("dt"),
    accepted: create("dt"),
    start: this.start,
    stop: this.stop,
    retry: this.retry,
    "try-now": this.tryNow,
  };
  readonly #place = create("bdi");
  readonly #warning = create("strong");
  readonly #detail = create("span");
  /** A stranger's text: <bdi> keeps its direction marks from reordering our words. */
  readonly #recipient = create("bdi");
  readonly #notice = create(
    "p",
    { id: "notice", "aria-live": "polite" },
    this.#warning,
    " ",
    this.#detail,
    this.#recipient,
  );
  readonly #percent = create("span", { id: "percent", "aria-hidden": "true" });
  readonly #status = create("p", { id: "status" });
  readonly #announcement = create("p", { class: "unseen", role: "status" });
  #announced = "";
  readonly #runWarning = create("p", { id: "warning", role: "alert" });
  readonly #news = create("p", { id: "news", role: "alert" });
  readonly #errorSummary = create("span");
  readonly #errorDetail = create("small");
  readonly #error = create("p", { id: "error", role: "alert" }, this.#errorSummary, this.#errorDetail);
  readonly #section = create("section", { role: "group", "aria-labelledby": "title" });
  readonly #rate = create("bdi", { id: "rate" });
  readonly #work = create("bdi", { id: "work" });
  readonly #accepted = create("bdi", { id: "accepted" });

  constructor(host: HTMLElement) {
    const labels = this.#labels;
    this.#root = host.attachShadow({ mode: "open" });
    const probe = create("span", { id: "probe", hidden: "" });
    this.#root.append(this.#section, probe);
    this.#backdrop = new Backdrop(host, this.#section, probe);
    this.#section.append(
      labels.title,
      this.#news,
      labels.about,
      create("p", { id: "destination" }, labels.destination, " ", this.#place),
      this.#notice,
      create("div", { class: "actions" }, this.start, this.stop),
      create(
        "div",
        { class: "pace" },
        labels.intensity,
        create("span", { class: "slider" }, this.intensity, this.#percent),
      ),
      ...("getBattery" in navigator
        ? [create("label", { class: "check" }, this.battery, labels.battery)]
        : []),
      this.#error,
      this.retry,
      this.#status,
      this.#announcement,
      this.#runWarning,
      this.tryNow,
      create(
        "dl",
        {},
        create("div", {}, labels.rate, create("dd", {}, this.#rate)),
        create("div", {}, labels.work, create("dd", {}, this.#work)),
        create("div", {}, labels.accepted, create("dd", {}, this.#accepted)),
      ),
    );
  }

  /** A constructed stylesheet belongs to one document, and is dropped when the element moves to another. */
  adoptStyle({ CSSStyleSheet }: typeof globalThis): void {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.#root.adoptedStyleSheets = [sheet];
  }

  suitBackground(): void {
    this.#backdrop.suit();
  }

  /** As defaults, which give way for good once the visitor has touched the control. */
  suggest({ intensity = 100, pauseOnBattery = true }: Comfort): void {
    this.intensity.defaultValue = String(Number.parseFloat(String(intensity)));
    this.battery.defaultChecked = pauseOnBattery;
  }

  show({ texts, place, notice, progress, warning, news, totals, error, readiness }: ViewState): void {
    const { locale } = texts;
    this.#section.lang = locale.language;
    this.#section.classList.toggle("unknown", place === null);
    for (const [name, label] of Object.entries(this.#labels)) showText(label, texts.named(name as TextName));
    setText(this.#place, place ?? "");
    setText(this.#percent, locale.percent(this.intensity.valueAsNumber));
    this.intensity.ariaValueText = this.#percent.textContent;
    showText(this.#runWarning, { words: warning ?? "", lang: locale.language });
    showText(this.#news, { words: news.join(" "), lang: locale.language });
    this.tryNow.hidden = !progress.canTryNow;
    setText(this.#rate, locale.compact(progress.rate));
    setText(this.#work, locale.compact(totals.work));
    setText(this.#accepted, locale.exact(totals.accepted));
    this.#showNotice(notice, locale.language);
    this.#showError(error ? texts.error(error) : []);
    this.#showStatus(progress, texts.status(progress));
    this.#showButtons(readiness);
  }

  #showNotice(notice: Notice | undefined, language: string): void {
    this.#notice.hidden = notice === undefined;
    // Chromium's `all: initial` drops an element's language for fonts and hyphens, so its children repeat it.
    for (const part of [this.#notice, this.#warning, this.#detail, this.#recipient]) part.lang = language;
    setText(this.#warning, notice?.warning ?? "");
    setText(this.#detail, notice?.detail ?? "");
    setText(this.#recipient, notice?.recipient ?? "");
  }

  #showError([summary, detail]: Text[]): void {
    this.#error.hidden = summary === undefined;
    showText(this.#errorSummary, summary);
    showText(this.#errorDetail, detail);
  }

  #showStatus({ state, reason }: Progress, text: Text): void {
    showText(this.#status, text);
    // A count that changes must not be read out every time.
    const occasion = [state, reason, text.lang].join();
    if (occasion !== this.#announced && state !== "idle") showText(this.#announcement, text);
    this.#announced = occasion;
    this.#status.dataset.state = state;
  }

  #showButtons(readiness: ViewState["readiness"]): void {
    const focused = this.#root.activeElement;
    this.start.disabled = readiness !== "ready";
    this.stop.disabled = readiness !== "running";
    this.retry.hidden = readiness !== "failed";
    // A disabled button drops the keyboard's place, so hand it to the one that now applies.
    if (focused === this.start && readiness === "running") this.stop.focus({ preventScroll: true });
    if (focused === this.stop && readiness === "ready") this.start.focus({ preventScroll: true });
  }
}
