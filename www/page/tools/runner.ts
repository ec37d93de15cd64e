import { setActivity } from "../activity";
import { byId, create } from "../dom";
import { errorText } from "../format";

const output = byId("tool-output", HTMLElement);
const stop = byId("stop", HTMLButtonElement);
const error = byId("tool-error", HTMLElement);

export function clearToolOutput(): void {
  error.textContent = "";
  output.replaceChildren();
}

/** Gives `tool` the device to itself, and shows what it returns or why it failed. */
export async function runTool(
  waitingText: string,
  tool: (signal: AbortSignal) => Promise<HTMLElement[]>,
): Promise<void> {
  const focused = document.activeElement;
  error.textContent = "";
  output.replaceChildren(create("p", { class: "caption" }, waitingText));
  output.scrollIntoView({ block: "nearest" });
  setActivity("tool");
  const controller = new AbortController();
  const { signal } = controller;
  stop.addEventListener("click", () => controller.abort(), { signal });
  try {
    output.replaceChildren(...(await tool(signal)));
    output.scrollIntoView({ block: "nearest" });
  } catch (failure) {
    output.replaceChildren();
    if (!signal.aborted) error.textContent = errorText(failure);
  } finally {
    controller.abort();
    setActivity("none");
    // Locking the controls took the keyboard's place away.
    if (focused instanceof HTMLElement && document.activeElement === document.body) {
      focused.focus({ preventScroll: true });
    }
  }
}
