/** The widget's shadow tree. It draws what it is given and decides nothing. */

import type { Comfort, Status } from "../package";
import { create, setText } from "../shared/dom";
import { STYLE } from "./style";
import type { Texts } from "./texts";
import type { Counts } from "./workload";

export interface ViewState {
  texts: Texts;
  /** Where the results go. */
  place: string;
  status: Pick<Status, "state" | "message" | "canTryNow" | "rate">;
  news: string[];
  totals: Counts;
  error: string;
  readiness: "preparing" | "failed" | "ready" | "running";
}

const figure = (count: number): string =>
  count.toLocaleString(undefined, { notation: "compact", maximumSignificantDigits: 3 });

export class View {
  readonly start = create("button", { id: "start", type: "button", "aria-describedby": "notice" });
  readonly stop = create("button", { id: "stop", type: "button" });
  readonly retry = create("button", { id: "retry", type: "button" });
  readonly tryNow = create("button", { id: "try-now", type: "button" });
  readonly intensity = create("input", { id: "intensity", type: "range", min: "1", max: "100" });
  readonly battery = create("input", { type: "checkbox" });

  readonly #root: ShadowRoot;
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
  readonly #notice = create("p", { id: "notice", lang: "en", "aria-live": "polite" });
  readonly #percent = create("span", { id: "percent", "aria-hidden": "true" });
  readonly #status = create("p", { id: "status" });
  readonly #announcement = create("p", { class: "unseen", role: "status" });
  readonly #news = create("p", { id: "news", lang: "en", role: "alert" });
  readonly #error = create("p", { id: "error", role: "alert" });
  readonly #rate = create("dd", { id: "rate" });
  readonly #work = create("dd", { id: "work" });
  readonly #accepted = create("dd", { id: "accepted" });

  constructor(host: HTMLElement) {
    const labels = this.#labels;
    this.#root = host.attachShadow({ mode: "open" });
    this.#root.append(
      create(
        "section",
        { role: "group", "aria-labelledby": "title" },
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
        this.tryNow,
        create(
          "dl",
          {},
          create("div", {}, labels.rate, this.#rate),
          create("div", {}, labels.work, this.#work),
          create("div", {}, labels.accepted, this.#accepted),
        ),
      ),
    );
  }

  /** A constructed stylesheet belongs to one document, and is dropped when the element moves to another. */
  adoptStyle({ CSSStyleSheet }: typeof globalThis): void {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.#root.adoptedStyleSheets = [sheet];
  }

  /** As defaults, which give way for good once the visitor has touched the control. */
  suggest({ intensity = 100, pauseOnBattery = true }: Comfort): void {
    this.intensity.defaultValue = String(Number.parseFloat(String(intensity)));
    this.battery.defaultChecked = pauseOnBattery;
  }

  showNotice(warning: string | undefined, detail: (string | Node)[] = []): void {
    this.#notice.hidden = warning === undefined;
    this.#notice.replaceChildren(create("strong", {}, warning ?? ""), " ", ...detail);
  }

  show({ texts, place, status, news, totals, error, readiness }: ViewState): void {
    for (const [name, label] of Object.entries(this.#labels))
      setText(label, texts[name as keyof Texts] ?? "");
    setText(this.#place, place);
    setText(this.#percent, `${this.intensity.value}%`);
    this.intensity.ariaValueText = this.#percent.textContent;
    setText(this.#error, error);
    setText(this.#news, news.join(" "));
    this.tryNow.hidden = !status.canTryNow;
    setText(this.#rate, figure(status.rate));
    setText(this.#work, figure(totals.work));
    setText(this.#accepted, totals.accepted.toLocaleString());
    this.#showStatus(status, texts[status.state] ?? status.message);
    this.#showButtons(readiness);
  }

  #showStatus({ state }: ViewState["status"], message: string): void {
    setText(this.#status, message);
    // Once for each state: a wait's countdown must not be read out every second.
    if (this.#status.dataset.state !== state && state !== "idle") setText(this.#announcement, message);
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
