// Makes the page the control panel of the desktop app.
import type { Contributor } from "lendwatt";
import { setActivity } from "../page/activity";
import { labelSliders } from "../page/comfort";
import { byId } from "../page/dom";
import { errorText } from "../page/format";
import { showError, showToolStatus } from "../page/status-view";
import type { PageWorkload } from "../page/workload";
import type { WorkloadChoice } from "../page/workload-choice";
import { AppLost, ask, get } from "./api";
import { followRuns, lastWorkload } from "./contributor";
import { bindControls } from "./controls";
import { bindDevices } from "./devices";
import { readSettings, saveSettings, showSettings } from "./settings";

const autostart = byId("autostart", HTMLInputElement);

let hasQuit = false;

/** Nothing on the page can work any more. */
function close(why: string): void {
  showToolStatus("", why, "stopped");
  showError("");
  for (const control of document.querySelectorAll<HTMLInputElement>("main :is(input, select, button)")) {
    control.disabled = true;
  }
}

function report(error: unknown): void {
  if (error instanceof AppLost) close(hasQuit ? "Lendwatt has quit. You can close this tab." : error.message);
  else showError(errorText(error));
}

function saveChanges(): void {
  let hasRefusal = false;
  const save = (): Promise<void> =>
    saveSettings().then(
      () => {
        if (hasRefusal) showError("");
        hasRefusal = false;
      },
      (error: unknown) => {
        hasRefusal = true;
        report(error);
      },
    );
  document.addEventListener("change", save);
  byId("use-public", HTMLElement).addEventListener("click", save);
}

async function setUpAutostart(): Promise<void> {
  autostart.checked = await get("/app/autostart");
  autostart.addEventListener("change", () =>
    ask("PUT", "/app/autostart", autostart.checked).catch((error: unknown) => {
      autostart.checked = !autostart.checked;
      report(error);
    }),
  );
}

/** `follow` puts a run on the screen. */
export async function setUpApp(
  workloads: PageWorkload[],
  choice: WorkloadChoice,
  follow: (contributor: Contributor) => void,
): Promise<void> {
  const show = (): void => {
    showSettings(choice.chosen.name);
    labelSliders();
  };
  // People edit the file too.
  const reread = (): Promise<void> => readSettings(workloads.map(({ name }) => name)).then(show, report);
  const choose = (name: string | null): void =>
    choice.choose(workloads.find((it) => it.name === name) ?? choice.chosen);

  bindControls();
  for (const workload of workloads) workload.bindSettings?.();
  byId("workloads", HTMLElement).addEventListener("change", show);
  byId("quit", HTMLElement).addEventListener("click", () => {
    hasQuit = true;
    ask("POST", "/run/leave").catch(report);
  });
  try {
    choose(await lastWorkload());
    await reread();
    saveChanges();
    addEventListener("focus", reread);
    bindDevices().then(show, report);
    setUpAutostart().catch(report);
    setActivity("none");
    await followRuns(async (workload, contributor) => {
      choose(workload);
      await reread();
      follow(contributor);
    });
  } catch (error) {
    report(error);
  }
}
