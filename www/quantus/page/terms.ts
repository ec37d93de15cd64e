// Keeps the terms on screen in step with the destination, and holds Start back until they are.
import { type MiningTerms, miningTerms } from "lendwatt";
import { holdStart } from "../../page/activity";
import { peekDestination, watchDestination } from "../../page/destination";
import { byId } from "../../page/dom";
import { errorText } from "../../page/format";
import { askButton, type Inquiry, showInquiry } from "./terms-view";

const start = byId("start", HTMLButtonElement);

let inquiry: Inquiry = { state: "unasked" };

function update(next: Inquiry): void {
  inquiry = next;
  showInquiry(next);
  holdStart(next.state !== "shown");
}

async function ask(server: string): Promise<void> {
  const asking: Inquiry = { state: "asking", server };
  update(asking);
  const outcome = await miningTerms(server).then(
    (terms): Inquiry => ({ state: "shown", server, terms }),
    (error: unknown): Inquiry => ({ state: "failed", server, reason: errorText(error) }),
  );
  // Anything that has happened since makes this reply out of date.
  if (inquiry === asking) update(outcome);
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
  watchDestination(follow, left);
  askButton.addEventListener("click", askForTermsAgain, { signal: left });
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
