// Mining as a browser does it: through a relay, which says who is paid.
import type { BrowserWorkload } from "../../browser";
import { readDestination } from "../../page/destination";
import { quantusPage } from ".";
import { askForTermsAgain, followDestination, shownTerms } from "./terms";

export function quantusInBrowser(): BrowserWorkload {
  return {
    ...quantusPage,
    enter: followDestination,
    readOptions() {
      const server = readDestination();
      return { server, terms: shownTerms(server) };
    },
    // A run fails when the relay's terms have changed, and so would every later run with the old ones.
    onFailure: askForTermsAgain,
  };
}
