// The notice above Start, which says that this is mining and who is paid.
import type { MiningTerms } from "lendwatt";
import { byId, create } from "../../page/dom";

export type Inquiry =
  | { state: "unasked" }
  | { state: "asking"; server: string }
  | { state: "failed"; server: string; reason: string }
  | { state: "shown"; server: string; terms: MiningTerms };

const notice = byId("terms", HTMLElement);
const detail = byId("terms-detail", HTMLElement);
export const askButton = byId("ask-terms", HTMLButtonElement);

function whoIsPaid({ source, payee }: MiningTerms): (string | HTMLElement)[] {
  if (source === "practice") return ["These are practice jobs, and no one is paid."];
  // The payee is a stranger's text: <bdi> keeps its direction marks from reordering our words.
  return ["The relay says that rewards go to: ", create("bdi", { class: "payee" }, payee ?? "")];
}

function describe(inquiry: Inquiry): (string | HTMLElement)[] {
  switch (inquiry.state) {
    case "unasked":
      return ["Enter the relay’s URL to see who is paid."];
    case "asking":
      return ["Asking the relay who is paid…"];
    case "failed":
      return [create("span", { class: "failure" }, `Could not find out who is paid. ${inquiry.reason}`)];
    case "shown":
      return whoIsPaid(inquiry.terms);
  }
}

export function showInquiry(inquiry: Inquiry): void {
  notice.dataset.state = inquiry.state;
  detail.replaceChildren(...describe(inquiry));
  // It stays while asking, because a press on it may be what took the focus from the URL.
  if (inquiry.state === "asking") return;
  // Not to Start: a second press of Enter must not agree to terms that are still unread.
  if (inquiry.state === "shown" && document.activeElement === askButton) notice.focus();
  askButton.hidden = inquiry.state === "shown";
  askButton.textContent = inquiry.state === "failed" ? "Try again" : "Ask the relay";
}
