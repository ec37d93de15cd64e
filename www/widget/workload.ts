/** What a workload gives the widget. An entry point that leaves a workload out holds none of its words. */

import type { ContributorOptions, Status, Workload } from "../package";
import type { Language, Locale } from "./language";

export const WORKLOAD_TEXTS = [
  "title",
  "about",
  "destination",
  "rate",
  "work",
  "accepted",
  "searching",
] as const;
export type WorkloadWords = Record<(typeof WORKLOAD_TEXTS)[number], string>;

/** Shown above Start in fixed words and colours, which the site can neither replace nor theme. */
export interface Notice {
  warning: string;
  detail: string;
  /** Follows the detail. It may be a stranger's text. */
  recipient: string;
}

export interface Disclosure<W extends Workload = Workload> {
  notice(language: Language): Notice;
  /** Binds the run to what the notice said. */
  options?: Partial<ContributorOptions<W>>;
}

/** Work done, and results accepted. */
export interface Counts {
  work: number;
  accepted: number;
}

export interface WidgetWorkload<W extends Workload = Workload> {
  name: W;
  /** Its own options that a site may set, each as an attribute of the same name. */
  attributes: string[];
  words: Record<Language, WorkloadWords>;
  /** Stands from before the disclosure is known. */
  firstNotice?(language: Language): Notice;
  /** Finds out what the visitor must be told. Start is disabled until then. */
  disclose?(options: ContributorOptions<W>): Promise<Disclosure<W>>;
  /** Where the results go, as a visitor would know it. */
  place(options: ContributorOptions<W>): string;
  /** How much a run has searched. */
  work(status: Status<W>): number;
  /** How many finished results have yet to reach the server. */
  unsent?(status: Status<W>): number;
  /** How long the work in hand will take, if the visitor should know. */
  timeLeft?(status: Status<W>): ((locale: Locale) => string) | undefined;
  /** Why the work does no good just now, though it runs. No text of the site's hides it. */
  warning?(status: Status<W>): ((language: Language) => string) | undefined;
  /** What no visitor may miss, by a key that tells a repeat. */
  news?(status: Status<W>): [key: string, sentence: (locale: Locale) => string][];
}
