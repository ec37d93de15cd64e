// Keeps the form and settings.toml in step, whichever of them is edited.
import type { Workload } from "lendwatt";
import { labelSliders } from "../page/comfort";
import { watchDestination } from "../page/destination";
import { byId } from "../page/dom";
import type { Settings } from "../page/host";
import type { WorkloadChoice } from "../page/workload-choice";
import { get } from "./api";
import { report } from "./errors";
import type { Field, Table } from "./field";
import { SavedField } from "./saved-field";
import { fetchState } from "./state";

export class AppSettings implements Settings {
  readonly #fields: SavedField[];
  #tables: Record<string, Table | undefined> = {};
  #choice: WorkloadChoice | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #nextSave: Promise<void> | null = null;

  constructor(
    private readonly workloads: Workload[],
    fields: Field[],
  ) {
    this.#fields = fields.map((field) => new SavedField(field));
  }

  async fill(choice: WorkloadChoice): Promise<void> {
    this.#choice = choice;
    choice.select((await fetchState()).status.workload);
    await this.reload();
  }

  keep(): void {
    const save = (): void => void this.#save().catch(report);
    byId("workloads", HTMLElement).addEventListener("change", () => this.#show());
    document.addEventListener("change", save);
    // A slider acts while it is being dragged.
    for (const slider of document.querySelectorAll("[type=range]")) slider.addEventListener("input", save);
    watchDestination((isSettled) => isSettled && save(), new AbortController().signal);
  }

  /** For a field that could not be made sooner. */
  add(field: Field): void {
    this.#fields.push(new SavedField(field));
    this.#show();
  }

  reload(): Promise<void> {
    return this.#inTurn(() => this.#load());
  }

  /** Rejects if the form shows anything that a run of this workload would not use. */
  async saveForStart(workload: Workload): Promise<void> {
    await this.#save();
    const refused = this.#fields.find(
      ({ field, refusal }) => refusal.isShown && (field.workload ?? workload) === workload,
    );
    if (!refused) return;
    refused.refusal.focus();
    throw new Error("Nothing was started. Correct the marked setting first.");
  }

  /** One bad value does not hold back the others. Calls that are made before its turn share one save. */
  #save(): Promise<void> {
    this.#nextSave ??= this.#inTurn(async () => {
      this.#nextSave = null;
      let hasChanged = false;
      for (const field of this.#fields) {
        if (await field.save(this.workloads)) hasChanged = true;
      }
      if (hasChanged) await this.#load();
    });
    return this.#nextSave;
  }

  async #load(): Promise<void> {
    this.#tables = await get("/app/settings");
    this.#show();
  }

  #show(): void {
    for (const saved of this.#fields) {
      const table = saved.field.workload ?? this.#choice?.chosen.name ?? "";
      saved.show(this.#tables[table] ?? {});
    }
    labelSliders();
  }

  /** The file is read and written by one task at a time. */
  #inTurn(task: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(task);
    this.#turn = done.catch(() => {});
    return done;
  }
}
