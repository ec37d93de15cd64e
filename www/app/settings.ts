// Keeps the form and settings.toml in step, whichever of them is edited.
import type { Workload } from "lendwatt";
import { labelSliders } from "../page/comfort";
import { watchDestination } from "../page/destination";
import { byId, labelOf, setItems, setText } from "../page/dom";
import type { Settings } from "../page/host";
import type { WorkloadChoice } from "../page/workload-choice";
import { afterClick } from "./after-click";
import { get } from "./api";
import { report } from "./errors";
import type { Field, Table } from "./field";
import type { AppStatus, Problem } from "./generated/types";
import { withPlace } from "./problem";
import { SavedField } from "./saved-field";
import { fetchState } from "./state";

const problems = byId("settings-problems", HTMLElement);
const fileName = byId("settings-file", HTMLElement);
const problemList = byId("settings-problem-list", HTMLElement);

export class AppSettings implements Settings {
  readonly #fields: SavedField[];
  #tables: Record<string, Table | undefined> = {};
  #revision: number | undefined;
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
    const { status } = await fetchState();
    choice.select(status.workload);
    await this.follow(status);
  }

  keep(): void {
    const save = (): void => void this.#save().catch(report);
    byId("workloads", HTMLElement).addEventListener("change", () => this.show());
    // A refusal moves what is below it, and so must wait for the end of the click that took the focus away.
    const saveAfterClick = afterClick(save);
    document.addEventListener("change", saveAfterClick);
    // A slider acts while it is being dragged.
    for (const slider of document.querySelectorAll("[type=range]")) slider.addEventListener("input", save);
    watchDestination((isSettled) => isSettled && saveAfterClick(), new AbortController().signal);
  }

  /** For a field that could not be made sooner. */
  add(field: Field): void {
    this.#fields.push(new SavedField(field));
    this.show();
  }

  /** Shows an edit of the file, or why it is not in effect. */
  async follow({ settingsFile, settingsRevision, settingsProblems }: AppStatus): Promise<void> {
    if (settingsRevision !== this.#revision) {
      await this.#inTurn(() => this.#load());
      this.#revision = settingsRevision;
      // A value may have been refused for a fault of the file's, which is now mended.
      const hasRefusal = this.#fields.some(({ refusal }) => refusal.isShown);
      if (hasRefusal && settingsProblems.length === 0) await this.#save();
    }
    const wasHidden = problems.hidden;
    problems.hidden = settingsProblems.length === 0;
    setText(fileName, settingsFile);
    setItems(
      problemList,
      settingsProblems.map((problem) => this.describe(problem)),
    );
    if (wasHidden && !problems.hidden) problems.scrollIntoView({ block: "nearest" });
  }

  /** For away from its control, which it therefore names. */
  describe(problem: Problem): string {
    const control = this.#fields.map(({ field }) => field.controls[problem.key ?? ""]).find(Boolean);
    return withPlace(problem, labelOf(control ?? null));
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
    this.show();
  }

  /** The controls that workloads share take the chosen one's values. */
  show(): void {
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
