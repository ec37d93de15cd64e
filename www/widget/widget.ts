/** Turns the element's attributes and the visitor's clicks into a contributor, and its events into a picture. */

import {
  type Comfort,
  type Contributor,
  type ContributorOptions,
  createContributor,
  type Status,
} from "../package";
import { readOptions } from "./attributes";
import { readTexts, TEXT_ATTRIBUTES } from "./texts";
import { type Picture, View } from "./view";
import type { Counts, WidgetWorkload } from "./workload";

const IDLE: Picture["status"] = { state: "idle", message: "", notices: [], rate: 0 };
const NOTHING: Counts = { work: 0, accepted: 0 };

const add = (a: Counts, b: Counts): Counts => ({ work: a.work + b.work, accepted: a.accepted + b.accepted });

export class Widget {
  readonly #view: View;
  /** Aborts when the attributes that it was made from no longer hold. Null while off the page. */
  #setUp: AbortController | null = null;
  #workload: WidgetWorkload | undefined;
  #contributor: Contributor | null = null;
  #hasFailed = false;
  #status = IDLE;
  #error = "";
  #earlierRuns = NOTHING;
  #thisRun = NOTHING;

  constructor(
    private readonly element: HTMLElement,
    private readonly workloads: WidgetWorkload[],
  ) {
    const view = new View(element);
    this.#view = view;
    // A script's click is not the visitor's, even in the moment after they clicked something else.
    view.start.addEventListener("click", ({ isTrusted }) => isTrusted && this.#start());
    view.stop.addEventListener("click", () => this.#contributor?.stop());
    view.retry.addEventListener("click", () => this.attach());
    for (const control of [view.intensity, view.battery]) {
      control.addEventListener("input", () => this.#adjust());
    }
  }

  attach(): void {
    this.#error = "";
    this.#renew();
  }

  detach(): void {
    this.#setUp?.abort();
    this.#setUp = null;
    this.#contributor?.stop();
    this.#contributor = null;
  }

  followAttribute(name: string): void {
    if (!this.#setUp) return;
    if (name === "intensity" && this.#isRunning()) this.#adjust();
    else if (TEXT_ATTRIBUTES.includes(name)) this.#draw();
    // The visitor agreed to what was shown, so other work needs another click.
    else this.attach();
  }

  #options(): ContributorOptions {
    return readOptions(this.element, this.workloads);
  }

  #renew(): void {
    this.detach();
    this.#setUp = new AbortController();
    const { signal } = this.#setUp;
    const options = this.#options();
    const workload = this.workloads.find(({ name }) => name === options.workload);
    if (workload !== this.#workload) this.#earlierRuns = this.#thisRun = NOTHING;
    this.#workload = workload;
    this.#hasFailed = false;
    this.#view.showNotice(workload?.warning);
    this.#view.suggest(options);
    this.#draw();
    this.#prepare(options, signal).catch((error: Error) => {
      if (signal.aborted) return;
      this.#hasFailed = true;
      this.#report(error);
    });
  }

  async #prepare(options: ContributorOptions, signal: AbortSignal): Promise<void> {
    // Lets the rest of a batch of attributes be set, so that no server is asked on the strength of half.
    await Promise.resolve();
    signal.throwIfAborted();
    const workload = this.#workload;
    const briefing = await workload?.brief?.(options);
    // The package refuses a workload that it lacks, as it does any other bad option.
    const contributor = await createContributor({ ...options, ...briefing?.options });
    signal.throwIfAborted();
    this.#view.showNotice(workload?.warning, briefing?.notice);
    this.#contributor = contributor;
    this.#listen(contributor);
    this.#draw();
  }

  #listen(contributor: Contributor): void {
    contributor.addEventListener("result", ({ detail }) => this.#emit("result", detail));
    contributor.addEventListener("status", ({ detail }) => {
      if (contributor === this.#contributor) this.#follow(detail);
    });
    contributor.addEventListener("error", ({ detail }) => {
      if (contributor !== this.#contributor) return;
      // What the visitor was told may no longer be so.
      if (this.#workload?.brief) this.#renew();
      this.#report(detail);
    });
  }

  #start(): void {
    this.#error = "";
    this.#earlierRuns = add(this.#earlierRuns, this.#thisRun);
    this.#thisRun = NOTHING;
    try {
      this.#adjust();
      this.#contributor?.start();
    } catch (error) {
      this.#report(error as Error);
    }
  }

  #adjust(): void {
    this.#view.suggest(this.#options());
    const { intensity, battery } = this.#view;
    const comfort: Comfort = { intensity: intensity.valueAsNumber, pauseOnBattery: battery.checked };
    this.#contributor?.adjust(comfort);
    this.#draw();
  }

  #follow(status: Status): void {
    this.#status = status;
    this.#thisRun = this.#workload?.counts(status) ?? NOTHING;
    this.#draw();
    this.#emit("status", status);
  }

  #report(error: Error): void {
    this.#error = error.message;
    this.#draw();
    this.#emit("error", error);
  }

  #isRunning(): boolean {
    return this.#status.state !== "idle" && this.#status.state !== "stopped";
  }

  #readiness(): Picture["readiness"] {
    if (!this.#contributor) return this.#hasFailed ? "failed" : "preparing";
    return this.#isRunning() ? "running" : "ready";
  }

  #draw(): void {
    this.#view.show({
      texts: readTexts(this.element, this.#workload),
      place: this.#workload?.place(this.#options()) ?? "",
      status: this.#status,
      totals: add(this.#earlierRuns, this.#thisRun),
      error: this.#error,
      readiness: this.#readiness(),
    });
  }

  #emit(type: string, detail: unknown): void {
    this.element.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
