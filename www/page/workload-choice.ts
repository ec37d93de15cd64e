// The choice of workload, and which parts of the markup are shown for it.
import { byId } from "./dom";
import type { PageWorkload } from "./workload";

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
  readonly #onChange: (workload: PageWorkload) => void;
  #chosen: PageWorkload;
  #visit = new AbortController();

  /** Shows `first`, which is not entered until `enter()`: the rest of the form may not be filled in yet. */
  constructor(all: PageWorkload[], first: PageWorkload, onChange: (workload: PageWorkload) => void) {
    this.#onChange = onChange;
    this.#chosen = first;
    this.#show(first);
    for (const workload of all) radioOf(workload).addEventListener("change", () => this.choose(workload));
  }

  choose(workload: PageWorkload): void {
    this.#visit.abort();
    this.#show(workload);
    this.enter();
  }

  get chosen(): PageWorkload {
    return this.#chosen;
  }

  enter(): void {
    this.#visit = new AbortController();
    const announce = (): void => this.#onChange(this.#chosen);
    announce();
    this.#chosen.enter?.(this.#visit.signal, announce);
  }

  #show(workload: PageWorkload): void {
    this.#chosen = workload;
    radioOf(workload).checked = true;
    showMarkupOf(workload);
  }
}
