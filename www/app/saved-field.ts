// Keeps one field and settings.toml in step. Only what the user changes is written.
import type { Workload } from "lendwatt";
import { ask, Refusal } from "./api";
import type { Field, Table } from "./field";
import { withPlace } from "./problem";
import { RefusalView } from "./refusal-view";

export class SavedField {
  readonly refusal = new RefusalView();
  /** What the field read when it last agreed with the file. */
  #agreed: string;
  /** The file's values for it, when they were last looked at. */
  #inFile = "";

  constructor(readonly field: Field) {
    this.#agreed = JSON.stringify(field.read());
  }

  get #isEdited(): boolean {
    return JSON.stringify(this.field.read()) !== this.#agreed;
  }

  /** What is being typed is left alone. So is a refused value, until the file gives another. */
  show(table: Table): void {
    const inFile = JSON.stringify(Object.keys(this.field.controls).map((key) => table[key]));
    const isMended = this.refusal.isShown && inFile !== this.#inFile;
    this.#inFile = inFile;
    if (this.#isEdited && !isMended) return;
    this.field.show(table);
    this.#agreed = JSON.stringify(this.field.read());
    this.refusal.clear();
  }

  /** Returns whether the file has changed. */
  async save(workloads: Workload[]): Promise<boolean> {
    if (!this.#isEdited) {
      this.refusal.clear();
      return false;
    }
    const { workload, controls } = this.field;
    const changes = this.field.read();
    const tables = workload ? [workload] : workloads;
    try {
      await ask("PATCH", "/app/settings", Object.fromEntries(tables.map((table) => [table, changes])));
    } catch (error) {
      const [first] = Object.values(controls);
      if (!(error instanceof Refusal) || !first) throw error;
      const own = controls[error.problem.key ?? ""];
      // A fault with a line is the file's, even if it has this control's key.
      const isAboutValue = own && error.problem.line === null;
      this.refusal.show(own ?? first, isAboutValue ? error.message : withPlace(error.problem));
      return false;
    }
    this.#agreed = JSON.stringify(changes);
    this.refusal.clear();
    return true;
  }
}
