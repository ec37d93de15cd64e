// Keeps the form and settings.toml in step. Only what the user changes is written.
import { ask, get } from "./api";

/** Each key's values, as text. A secret's are empty. */
export type Table = Record<string, string[] | undefined>;
/** Null removes a key. */
export type Changes = Record<string, string | string[] | number | boolean | null>;

/** One control, or a few that go together. */
export interface Binding {
  /** A binding with none is for every workload. */
  workload?: string;
  show(table: Table): void;
  read(): Changes;
}

/** With what each read when it last agreed with the file. */
const bindings = new Map<Binding, string>();
let workloads: string[] = [];
let tables: Record<string, Table | undefined> = {};
let turn: Promise<unknown> = Promise.resolve();

/** The file is read and written by one task at a time. */
function inTurn(task: () => Promise<void>): Promise<void> {
  const done = turn.then(task);
  turn = done.catch(() => {});
  return done;
}

export function bind(binding: Binding): void {
  bindings.set(binding, JSON.stringify(binding.read()));
}

export function tableOf(workload: string): Table {
  return tables[workload] ?? {};
}

const isEdited = (binding: Binding): boolean => JSON.stringify(binding.read()) !== bindings.get(binding);

/** What has been typed and not yet saved is left as it is. */
export function showSettings(chosen: string): void {
  for (const binding of bindings.keys()) {
    if (isEdited(binding)) continue;
    binding.show(tableOf(binding.workload ?? chosen));
    bind(binding);
  }
}

export function readSettings(names: string[]): Promise<void> {
  workloads = names;
  return inTurn(async () => {
    tables = await get("/app/settings");
  });
}

/** One bad value does not hold back the others. It throws the first refusal. */
export function saveSettings(): Promise<void> {
  return inTurn(async () => {
    const refusals: unknown[] = [];
    for (const binding of [...bindings.keys()].filter(isEdited)) {
      const changes = binding.read();
      const names = binding.workload ? [binding.workload] : workloads;
      try {
        await ask("PATCH", "/app/settings", Object.fromEntries(names.map((name) => [name, changes])));
        bindings.set(binding, JSON.stringify(changes));
        tables = await get("/app/settings");
      } catch (refusal) {
        refusals.push(refusal);
      }
    }
    if (refusals.length > 0) throw refusals[0];
  });
}

export const isOn = (text: string | undefined): boolean => /^\s*(true|yes|on|1)\s*$/i.test(text ?? "");
