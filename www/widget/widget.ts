/** Turns the element's attributes and the visitor's clicks into a contributor, and its events into a picture. */

import type { Comfort, Contributor, ContributorOptions, Status } from "../package/types";
import { OPTION_ATTRIBUTES, readOptions } from "./attributes";
import { placeName } from "./dom";
import { readTexts } from "./texts";
import { type Picture, View } from "./view";
import type { Counts, WidgetWorkload } from "./workload";

export interface Library {
  createContributor(options: ContributorOptions): Promise<Contributor>;
}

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
    private readonly library: Library,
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
    // The visitor agreed to what was shown, so other work needs another click.
    else if (OPTION_ATTRIBUTES.includes(name)) this.attach();
    else this.#draw();
  }

  #renew(): void {
    this.detach();
    this.#setUp = new AbortController();
    const { signal } = this.#setUp;
    const name = this.element.getAttribute("workload")?.trim().toLowerCase() || "nice";
    const workload = this.workloads.find((it) => it.name === name);
    if (workload !== this.#workload) this.#earlierRuns = this.#thisRun = NOTHING;
    this.#workload = workload;
    this.#hasFailed = false;
    this.#view.showNotice(workload?.warning);
    this.#view.suggest(readOptions(this.element));
    this.#draw();
    this.#prepare(name, signal).catch((error: Error) => {
      if (signal.aborted) return;
      this.#hasFailed = true;
      this.#report(error);
    });
  }

  async #prepare(name: string, signal: AbortSignal): Promise<void> {
    // Lets the rest of a batch of attributes be set, so that no server is asked on the strength of half.
    await Promise.resolve();
    signal.throwIfAborted();
    const workload = this.#workload;
    const options = { ...readOptions(this.element), workload: name } as ContributorOptions;
    const briefing = await workload?.brief?.(options);
    // The package refuses a workload that it lacks, as it does any other bad option.
    const contributor = await this.library.createContributor({ ...options, ...briefing?.options });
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
    this.#view.suggest(readOptions(this.element));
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
    const { server, pool } = readOptions(this.element);
    this.#view.show({
      texts: readTexts(this.element, this.#workload),
      place: placeName(pool ?? server ?? "/"),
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
