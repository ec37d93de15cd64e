/** Turns the element's attributes and the visitor's clicks into a contributor, and its events into a view state. */

import {
  type Comfort,
  type Contributor,
  type ContributorOptions,
  createContributor,
  type LendwattError,
} from "../package";
import { checkIntensity } from "../package/options";
import { listen } from "../shared/dom";
import { retryDelay } from "../shared/http";
import { isActive } from "../shared/status";
import { checkAttributes, readOptions } from "./attributes";
import { type Language, Locale, watchLanguage } from "./language";
import { Tally } from "./tally";
import { type Progress, TEXT_ATTRIBUTES, Texts } from "./texts";
import { watchTheme } from "./theme-watch";
import { View, type ViewState } from "./view";
import type { Disclosure, WidgetWorkload } from "./workload";

const IDLE: Progress = { state: "idle", reason: null, canTryNow: false, rate: 0, unsent: 0 };
const STOPPED: Progress = { ...IDLE, state: "stopped" };
/** The attributes that say where the work counts. */
const SCOPE = ["workload", "mode", "server", "pool"];

export class Widget {
  readonly #view: View;
  /** Aborts when the attributes that it was made from no longer hold. Null while off the page. */
  #setUp: AbortController | null = null;
  #workload: WidgetWorkload | undefined;
  #disclosure: Disclosure | undefined;
  /** The one that Start would start. */
  #contributor: Contributor | null = null;
  /** The one that was started last. */
  #started: Contributor | null = null;
  #hasFailed = false;
  #progress = IDLE;
  #warning: ((language: Language) => string) | undefined;
  #error: LendwattError | null = null;
  #tally = new Tally();
  readonly #news = new Map<string, (locale: Locale) => string>();

  constructor(
    private readonly element: HTMLElement,
    private readonly workloads: WidgetWorkload[],
  ) {
    const view = new View(element);
    this.#view = view;
    // A script's click is not the visitor's, even in the moment after they clicked something else.
    view.start.addEventListener("click", (event) => event.isTrusted && this.#start(event));
    view.stop.addEventListener("click", () => this.#contributor?.stop());
    view.retry.addEventListener("click", () => this.attach());
    view.tryNow.addEventListener("click", () => this.#started?.tryNow());
    for (const control of [view.intensity, view.battery]) {
      control.addEventListener("input", () => this.#adjust());
    }
  }

  attach(): void {
    this.#error = null;
    this.#renew();
  }

  detach(): void {
    this.#setUp?.abort();
    this.#setUp = null;
    this.#contributor?.stop();
    this.#contributor = null;
    if (isActive(this.#progress)) this.#progress = STOPPED;
  }

  followAttribute(name: string): void {
    if (SCOPE.includes(name)) this.#tally = new Tally();
    if (!this.#setUp) return;
    if (name === "intensity" && isActive(this.#progress)) this.#followIntensity();
    else if (TEXT_ATTRIBUTES.includes(name)) this.#draw();
    // The visitor agreed to what was shown, so other work needs another click.
    else this.attach();
  }

  #options(): ContributorOptions {
    return readOptions(this.element, this.workloads);
  }

  #renew(failures: number = 0): void {
    this.detach();
    this.#setUp = new AbortController();
    const { signal } = this.#setUp;
    const options = this.#options();
    const workload = this.workloads.find(({ name }) => name === options.workload);
    this.#workload = workload;
    this.#disclosure = undefined;
    this.#hasFailed = false;
    const home = this.element.ownerDocument.defaultView;
    if (home) {
      this.#view.adoptStyle(home);
      this.#view.suitBackground();
      watchTheme(this.element, home, () => this.#view.suitBackground(), signal);
      // In a pop-up or a frame, its controls can go while the page that runs it stays.
      listen(home, "pagehide", () => this.#contributor?.stop(), signal);
    }
    watchLanguage(this.element, () => this.#draw(), signal);
    this.#view.suggest(options);
    this.#draw();
    this.#prepare(options, signal, failures).catch((error: LendwattError) => {
      if (signal.aborted) return;
      this.#hasFailed = true;
      if (error.mayPass) setTimeout(() => signal.aborted || this.#renew(failures + 1), retryDelay(failures));
      if (failures > 0 && error.message === this.#error?.message) this.#draw();
      else this.#report(error);
    });
  }

  async #prepare(options: ContributorOptions, signal: AbortSignal, failures: number): Promise<void> {
    // Lets the rest of a batch of attributes be set, so that no server is asked on the strength of half.
    await Promise.resolve();
    signal.throwIfAborted();
    checkAttributes(this.element, this.workloads);
    const disclosure = await this.#workload?.disclose?.(options);
    // The package refuses a workload that it lacks, as it does any other bad option.
    const contributor = await createContributor({ ...options, ...disclosure?.options });
    signal.throwIfAborted();
    this.#disclosure = disclosure;
    this.#contributor = contributor;
    if (failures > 0) this.#error = null;
    this.#listen(contributor);
    this.#draw();
  }

  #listen(contributor: Contributor): void {
    const workload = this.#workload;
    const tally = this.#tally;
    contributor.addEventListener("result", ({ detail }) => {
      tally.accepted += 1;
      this.#draw();
      this.#emit("result", detail);
    });
    contributor.addEventListener("status", ({ detail }) => {
      for (const [key, sentence] of workload?.news?.(detail) ?? []) this.#news.set(key, sentence);
      if (contributor !== this.#started) return;
      tally.thisRun = workload?.work(detail) ?? 0;
      this.#progress = {
        ...detail,
        unsent: workload?.unsent?.(detail) ?? 0,
        timeLeft: workload?.timeLeft?.(detail),
      };
      this.#warning = workload?.warning?.(detail);
      this.#draw();
      this.#emit("status", detail);
    });
    contributor.addEventListener("error", ({ detail }) => {
      if (contributor !== this.#contributor) return;
      // What the visitor was told may no longer be so.
      if (this.#workload?.disclose) this.#renew();
      this.#report(detail);
    });
  }

  #start(click: Event): void {
    this.#error = null;
    this.#tally.beginRun();
    this.#started = this.#contributor;
    try {
      this.#adjust();
      this.#contributor?.start(click);
    } catch (error) {
      this.#report(error as LendwattError);
    }
  }

  /** A bad value is reported, and the run goes on as it was. */
  #followIntensity(): void {
    try {
      checkIntensity(this.#options().intensity ?? 100);
      this.#error = null;
      this.#view.suggest(this.#options());
      this.#adjust();
    } catch (error) {
      this.#report(error as LendwattError);
    }
  }

  #adjust(): void {
    const { intensity, battery } = this.#view;
    const comfort: Comfort = { intensity: intensity.valueAsNumber, pauseOnBattery: battery.checked };
    this.#contributor?.adjust(comfort);
    this.#draw();
  }

  #report(error: LendwattError): void {
    this.#error = error;
    this.#draw();
    this.#emit("error", error);
  }

  #readiness(): ViewState["readiness"] {
    if (this.#contributor) return isActive(this.#progress) ? "running" : "ready";
    if (!this.#hasFailed) return "preparing";
    return this.#error?.code === "failed" ? "failed" : "misconfigured";
  }

  #draw(): void {
    const locale = new Locale(this.element);
    const notice = this.#disclosure?.notice ?? this.#workload?.firstNotice;
    this.#view.show({
      texts: new Texts(this.element, this.#workload, locale),
      place: this.#workload?.place(this.#options()) ?? null,
      notice: notice?.(locale.language),
      progress: this.#progress,
      warning: isActive(this.#progress) ? this.#warning?.(locale.language) : undefined,
      news: Array.from(this.#news.values(), (sentence) => sentence(locale)),
      totals: this.#tally,
      error: this.#error,
      readiness: this.#readiness(),
    });
  }

  #emit(type: string, detail: unknown): void {
    this.element.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
