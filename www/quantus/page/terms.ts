// Keeps the terms on screen in step with the destination, and holds Start back until they are.
import { type LendwattError, type MiningTerms, miningTerms } from "lendwatt";
import { holdStart } from "../../page/activity";
import { PUBLIC_SEARCH, peekDestination, setDestination, watchDestination } from "../../page/destination";
import { byId } from "../../page/dom";
import { errorText } from "../../page/format";
import { retryDelay } from "../../shared/http";
import { askButton, type Inquiry, showInquiry } from "./terms-view";

const start = byId("start", HTMLButtonElement);

let inquiry: Inquiry = { state: "unasked" };

function update(next: Inquiry): void {
  inquiry = next;
  showInquiry(next);
  holdStart(next.state !== "shown");
}

async function ask(server: string, failures: number = 0): Promise<void> {
  const asking: Inquiry = { state: "asking", server };
  // The last failure stays on show through a retry that no one asked for.
  if (failures === 0) update(asking);
  const before = inquiry;
  const outcome: Inquiry = await miningTerms(server).then(
    (terms): Inquiry => ({ state: "shown", server, terms }),
    (error: LendwattError): Inquiry => {
      const again = (): unknown => inquiry === outcome && ask(server, failures + 1);
      if (error.mayPass) setTimeout(again, retryDelay(failures));
      return { state: "failed", server, reason: errorText(error) };
    },
  );
  // Anything that has happened since makes this reply out of date.
  if (inquiry === before) update(outcome);
}

function follow(isSettled: boolean): void {
  const server = peekDestination();
  if (inquiry.state !== "unasked" && inquiry.server === server) return;
  // A half-typed URL may be some other host's, which must not be contacted.
  if (server !== null && isSettled) void ask(server);
  else update({ state: "unasked" });
}

export function askForTermsAgain(): void {
  const server = peekDestination();
  if (server !== null && inquiry.state !== "asking") void ask(server);
}

export function followDestination(left: AbortSignal): void {
  // Only the nice numbers search has a public server.
  if (peekDestination() === PUBLIC_SEARCH) setDestination(null);
  watchDestination(follow, left);
  askButton.addEventListener("click", askForTermsAgain, { signal: left });
  // Enter in the form would press Start, perhaps just as the terms appear.
  byId("settings", HTMLElement).addEventListener(
    "keydown",
    (event) => event.key === "Enter" && event.preventDefault(),
    { signal: left },
  );
  start.setAttribute("aria-describedby", "terms");
  left.addEventListener("abort", () => {
    inquiry = { state: "unasked" };
    start.removeAttribute("aria-describedby");
    holdStart(false);
  });
  follow(true);
}

export function shownTerms(server: string): MiningTerms {
  if (inquiry.state === "shown" && inquiry.server === server) return inquiry.terms;
  throw new Error("Mining cannot start until the relay has said who is paid.");
}
