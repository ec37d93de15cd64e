// The question that Start asks in the app, until a destination has been chosen.
import { hasDestination, PUBLIC_SEARCH, setDestination } from "../../page/destination";
import { byId } from "../../page/dom";
import "./first-start.css";

const dialog = byId("first-start", HTMLDialogElement);

/** Empty if the user cancels. */
function ask(): Promise<string> {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true });
  });
}

/** Resolves to whether the work may start. */
export async function settleDestination(): Promise<boolean> {
  if (hasDestination()) return true;
  switch (await ask()) {
    case "public":
      setDestination(PUBLIC_SEARCH);
      return true;
    case "local":
      setDestination(null);
      return true;
    case "other":
      setDestination("");
      byId("server-url", HTMLInputElement).focus();
      return false;
    default:
      return false;
  }
}
