import { errorText } from "../page/format";
import { closePage, showError } from "../page/status-view";
import { AppLost } from "./api";

export function report(error: unknown): void {
  if (error instanceof AppLost) closePage(error.message);
  else showError(errorText(error));
}
