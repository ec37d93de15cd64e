// The controls that stand for one setting each. The markup names it in `data-setting`.
import { type Binding, bind, type Changes, isOn, type Table } from "./settings";

type Control = HTMLInputElement | HTMLSelectElement;

function accessors(control: Control, key: string): Pick<Binding, "show" | "read"> {
  if (control instanceof HTMLSelectElement) {
    return {
      show(table: Table): void {
        const before = control.value;
        control.value = (table[key]?.[0] ?? "").trim().toLowerCase().replace("-", "");
        control.selectedIndex = Math.max(control.selectedIndex, 0);
        if (control.value !== before) control.dispatchEvent(new Event("change"));
      },
      read: (): Changes => ({ [key]: control.value }),
    };
  }
  if (control.type === "checkbox") {
    return {
      show(table: Table): void {
        control.checked = table[key] ? isOn(table[key][0]) : control.defaultChecked;
      },
      read: (): Changes => ({ [key]: control.checked }),
    };
  }
  return {
    show(table: Table): void {
      const text = table[key]?.join(", ") ?? control.defaultValue;
      control.value = control.type === "range" ? String(Number.parseFloat(text)) : text;
    },
    // A slider at 0 leaves the choice to the program.
    read: (): Changes => ({
      [key]: (control.type === "range" ? control.valueAsNumber : control.value.trim()) || null,
    }),
  };
}

export function bindControls(): void {
  for (const control of document.querySelectorAll<Control>("[data-setting]")) {
    const workload = control.closest<HTMLElement>("[data-workload]")?.dataset.workload;
    bind({ workload, ...accessors(control, control.dataset.setting ?? "") });
  }
}
