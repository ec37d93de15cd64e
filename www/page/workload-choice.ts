// The choice of workload, and which parts of the markup are shown for it.
import { byId } from "./dom";
import type { PageWorkload, Workloads } from "./workload";

function showMarkupOf({ name }: PageWorkload): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-workload]")) {
    element.hidden = element.dataset.workload !== name;
    // A hidden field that is invalid would block its form, with no message.
    if (element instanceof HTMLFieldSetElement) element.disabled = element.hidden;
  }
}

function radioOf({ name }: PageWorkload): HTMLInputElement {
  return byId(`workload-${name}`, HTMLInputElement);
}

export class WorkloadChoice {
  #chosen: PageWorkload;
  #visit = new AbortController();

  /** No workload is entered until `enter()`, since the form has yet to be filled in. */
  constructor(
    readonly all: Workloads,
    private readonly onChange: (workload: PageWorkload) => void,
  ) {
    this.#chosen = all[0];
    for (const workload of all) {
      radioOf(workload).addEventListener("change", () => this.choose(workload.name));
    }
  }

  get chosen(): PageWorkload {
    return this.#chosen;
  }

  choose(name: string): void {
    this.select(name);
    this.enter();
  }

  /** Only shows its markup. Any other name selects the default. */
  select(name: unknown): void {
    this.#chosen = this.all.find((workload) => workload.name === name) ?? this.all[0];
    radioOf(this.#chosen).checked = true;
    showMarkupOf(this.#chosen);
  }

  enter(): void {
    this.#visit.abort();
    this.#visit = new AbortController();
    const announce = (): void => this.onChange(this.#chosen);
    announce();
    this.#chosen.enter?.(this.#visit.signal, announce);
  }
}
