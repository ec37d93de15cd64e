import { setActivity } from "../activity";
import { byId } from "../dom";
import { errorText, groupNumbers } from "../format";
import { resetStatus } from "../status-view";
import { beginProgress, endProgress } from "./progress";

const output = byId("tool-output", HTMLElement);
const stops = ["stop", "tool-stop"].map((id) => byId(id, HTMLButtonElement));
const error = byId("tool-error", HTMLElement);

export function clearToolOutput(): void {
  error.textContent = "";
  output.replaceChildren();
}

/** Gives `tool` the device to itself, and shows what it returns or why it failed. */
export async function runTool(
  activity: string,
  tool: (signal: AbortSignal) => Promise<HTMLElement[]>,
): Promise<void> {
  const focused = document.activeElement;
  clearToolOutput();
  beginProgress(activity);
  setActivity("tool");
  const controller = new AbortController();
  const { signal } = controller;
  for (const stop of stops) stop.addEventListener("click", () => controller.abort(), { signal });
  try {
    output.replaceChildren(...(await tool(signal)));
    output.scrollIntoView({ block: "nearest" });
  } catch (failure) {
    output.replaceChildren();
    if (!signal.aborted) error.textContent = groupNumbers(errorText(failure));
  } finally {
    controller.abort();
    endProgress();
    resetStatus();
    setActivity("none");
    // Locking the controls took the keyboard's place away.
    if (
      focused instanceof HTMLElement &&
      [document.body, stops[1]].includes(document.activeElement as HTMLElement)
    ) {
      focused.focus({ preventScroll: true });
    }
  }
}
