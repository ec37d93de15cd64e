import type { Workload } from "lendwatt";

/** One workload's table of settings.toml, as the program has understood it. A secret that is set is `true`. */
export type Table = Record<string, unknown>;
/** Null removes a key. */
export type Changes = Record<string, string | string[] | number | boolean | null>;

/** One control of the form, or a few that are saved together. It checks nothing: the program does. */
export interface Field {
  /** A field with none is for every workload. */
  workload?: Workload;
  /** By the key that each sets. The refusal of any other key is shown beside the first. */
  controls: Record<string, HTMLElement>;
  show(table: Table): void;
  read(): Changes;
}
