// Turns the buttons into commands for a contributor, and its events into calls on a view.
import { type Contributor, createContributor, type Status } from "lendwatt";
import { setActivity } from "./activity";
import { byId, setText } from "./dom";
import { errorText } from "./format";
import { readContributorOptions } from "./settings";

export interface ContributionView {
  reset(): void;
  showStatus(status: Status): void;
  showAccepted(count: number): void;
  showError(text: string): void;
}

const gentleActions = byId("gentle-actions", HTMLElement);
const stop = byId("stop", HTMLButtonElement);
const pause = byId("pause", HTMLButtonElement);
const finish = byId("finish", HTMLButtonElement);

export function setUpContribution(view: ContributionView): void {
  let current: Contributor | null = null;
  let running = false;
  // Over the page's life: a stopped contributor may still be delivering fields.
  let accepted = 0;

  function follow(status: Status): void {
    const active = status.state !== "idle" && status.state !== "stopped";
    // Only on a change, since a late status must not unlock the controls under a running tool.
    if (active !== running) setActivity(active ? "contributing" : "none");
    running = active;
    gentleActions.hidden = !active || status.state === "finishing";
    setText(pause, status.state === "paused" ? "Resume" : "Pause");
    view.showStatus(status);
  }

  function listenTo(contributor: Contributor): void {
    contributor.addEventListener("result", () => {
      accepted += 1;
      view.showAccepted(accepted);
    });
    contributor.addEventListener("status", ({ detail }) => {
      if (contributor === current) follow(detail);
    });
    contributor.addEventListener("error", ({ detail }) => {
      if (contributor === current) view.showError(errorText(detail));
    });
  }

  async function begin(): Promise<void> {
    view.showError("");
    const contributor = await createContributor(readContributorOptions());
    // Two quick submits must not leave a contributor running that Stop cannot reach.
    if (running) return;
    current = contributor;
    view.reset();
    listenTo(contributor);
    running = true;
    setActivity("contributing");
    contributor.start();
  }

  byId("contribute", HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    begin().catch((error: unknown) => view.showError(errorText(error)));
  });
  stop.addEventListener("click", () => current?.stop());
  finish.addEventListener("click", () => {
    // This button is about to disappear.
    stop.focus();
    current?.finish();
  });
  pause.addEventListener("click", () => {
    if (current?.status.state === "paused") current.start();
    else current?.pause();
  });
}
