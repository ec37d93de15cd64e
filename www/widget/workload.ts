/** What a workload gives the widget. An entry point that leaves a workload out holds none of its words. */

import type { ContributorOptions, Status, Workload } from "../package";

export interface Disclosure<W extends Workload> {
  /** Shown above Start in fixed words and colours, which the site can neither replace nor theme. */
  notice: (string | Node)[];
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
  texts: Record<"title" | "about" | "destination" | "rate" | "work" | "accepted", string>;
  /** Stands above the notice, from before the disclosure is known. */
  warning?: string;
  /** Finds out what the visitor must be told. Start is disabled until then. */
  disclose?(options: ContributorOptions<W>): Promise<Disclosure<W>>;
  /** Where the results go, as a visitor would know it. */
  place(options: ContributorOptions<W>): string;
  /** How much a run has searched. */
  work(status: Status<W>): number;
  /** What no visitor may miss. */
  news?(status: Status<W>): string[];
}
