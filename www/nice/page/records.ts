import type { Find } from "lendwatt";

/** What a host keeps of this search. Its promises reject if the store cannot be read. */
export interface NiceRecords {
  /** Every near miss and nice number. */
  finds(): Promise<Find[]>;
  /** The best of earlier runs, near miss or not. */
  bestFinds(): Promise<Find[]>;
  /** Absent if the host keeps it without being told. */
  keepBest?(find: Find): void;
}
