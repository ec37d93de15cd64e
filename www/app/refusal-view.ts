// Why a value was not taken, beside its control.
import { create, setText } from "../page/dom";

export class RefusalView {
  readonly #text = create("p", { class: "refusal", role: "alert" });
  #control: HTMLElement | null = null;

  get isShown(): boolean {
    return this.#control !== null;
  }

  show(control: HTMLElement, why: string): void {
    if (control !== this.#control) {
      this.clear();
      this.#control = control;
      this.#text.id = `${control.id}-refusal`;
      control.setAttribute("aria-invalid", "true");
      control.setAttribute("aria-describedby", this.#text.id);
      const row = control.closest(".entries") ?? control.closest(".entry, .check, .choices") ?? control;
      row.after(this.#text);
    }
    setText(this.#text, why);
  }

  clear(): void {
    this.#control?.removeAttribute("aria-invalid");
    this.#control?.removeAttribute("aria-describedby");
    this.#control = null;
    this.#text.remove();
  }

  /** Takes the user to the control, which may be folded away. */
  focus(): void {
    this.#control?.closest("details")?.setAttribute("open", "");
    this.#control?.focus();
  }
}
