/** What a workload gives the widget. An entry point that leaves a workload out holds none of its words. */

import type { ContributorOptions, Status, Workload } from "../package/types";

/** Where the element's attributes say that the work goes. */
export type Destination = Pick<ContributorOptions, "server" | "pool">;

export interface Briefing {
  /** Shown above Start in fixed words and colours, which the site can neither replace nor theme. */
  notice?: (string | Node)[];
  /** Binds the run to what the notice said. */
  options?: Partial<ContributorOptions>;
}

/** Work done, and results accepted. */
export interface Counts {
  work: number;
  accepted: number;
}

export interface WidgetWorkload<W extends Workload = Workload> {
  name: W;
  texts: Record<"title" | "about" | "destination" | "rate" | "work" | "accepted", string>;
  /** Stands above the notice, from before the briefing is known. */
  warning?: string;
  /** Finds out what the visitor must be told. Start is disabled until then. */
  brief?(destination: Destination): Promise<Briefing>;
  counts(status: Status<W>): Counts;
}
