// The controls that stand for one setting each. The markup names it in `data-setting`.
import type { Workload } from "lendwatt";
import { byId } from "../page/dom";
import type { Changes, Field, Table } from "./field";

type Accessors = Pick<Field, "show" | "read">;

function menu(control: HTMLSelectElement, key: string): Accessors {
  return {
    show(table: Table): void {
      const before = control.value;
      const choice = String(table[key] ?? control.options[0]?.value);
      // The file may hold a choice that the menu does not offer.
      if (![...control.options].some(({ value }) => value === choice)) control.add(new Option(choice));
      control.value = choice;
      if (control.value !== before) control.dispatchEvent(new Event("change"));
    },
    read: (): Changes => ({ [key]: control.value }),
  };
}

function checkbox(control: HTMLInputElement, key: string): Accessors {
  return {
    show(table: Table): void {
      control.checked = Boolean(table[key] ?? control.defaultChecked);
    },
    // A default that is written out counts as asked for, and is refused on a machine that cannot honour it.
    read: (): Changes => ({ [key]: control.checked === control.defaultChecked ? null : control.checked }),
  };
}

function slider(control: HTMLInputElement, key: string): Accessors {
  return {
    show(table: Table): void {
      const value = Number(table[key] ?? control.defaultValue);
      // The file may hold a value between the slider's steps, or past its ends.
      if (value % Number(control.step || 1) !== 0) {
        control.min = "1";
        control.step = "1";
      }
      control.max = String(Math.max(value, Number(control.max)));
      control.valueAsNumber = value;
    },
    // At 0 it leaves the choice to the program.
    read: (): Changes => ({ [key]: control.valueAsNumber || null }),
  };
}

function textBox(control: HTMLInputElement, key: string): Accessors {
  return {
    show(table: Table): void {
      control.value = [table[key] ?? ""].flat().join(", ");
    },
    read: (): Changes => ({ [key]: control.value.trim() || null }),
  };
}

function accessors(control: HTMLInputElement | HTMLSelectElement, key: string): Accessors {
  if (control instanceof HTMLSelectElement) return menu(control, key);
  if (control.type === "checkbox") return checkbox(control, key);
  return control.type === "range" ? slider(control, key) : textBox(control, key);
}

export function controlFields(): Field[] {
  const threads = byId("threads", HTMLInputElement);
  threads.min = "0";
  threads.defaultValue = "0";

  const controls = document.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[data-setting]");
  return Array.from(controls, (control) => {
    const key = control.dataset.setting ?? "";
    const workload = control.closest<HTMLElement>("[data-workload]")?.dataset.workload as
      | Workload
      | undefined;
    return { workload, controls: { [key]: control }, ...accessors(control, key) };
  });
}
