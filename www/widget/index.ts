import { optionAttributes } from "./attributes";
import { TEXT_ATTRIBUTES } from "./texts";
import { Widget } from "./widget";
import type { WidgetWorkload } from "./workload";

const TAG = "lendwatt-widget";

/** Does nothing on a server, or where another copy of the package has defined the element. The first workload is the default. */
export function defineWidget(workloads: WidgetWorkload[]): void {
  if (typeof customElements === "undefined" || customElements.get(TAG)) return;
  customElements.define(
    TAG,
    class extends HTMLElement {
      static readonly observedAttributes: string[] = [...optionAttributes(workloads), ...TEXT_ATTRIBUTES];
      readonly #widget = new Widget(this, workloads);

      connectedCallback(): void {
        this.#widget.attach();
      }

      disconnectedCallback(): void {
        this.#widget.detach();
      }

      attributeChangedCallback(name: string, before: string | null, after: string | null): void {
        if (before !== after) this.#widget.followAttribute(name);
      }
    },
  );
}
