import type { Status } from "lendwatt";
import "./page.css";
import { setActivity } from "./activity";
import { setUpContribution } from "./contribution";
import { setUpDestination } from "./destination";
import { setUpNiceTools } from "./nice/tools";
import { showAccepted, showNiceIntroduction, showNiceStatus } from "./nice/view";
import { clearRateHistory, showRate } from "./rate-view";
import { fillFromQuery } from "./settings";
import { showError, showStatus } from "./status-view";

setUpDestination();
setUpNiceTools();
setUpContribution({
  reset: clearRateHistory,
  showStatus(status: Status): void {
    showStatus(status);
    showRate(status.rate);
    showNiceStatus(status);
  },
  showAccepted,
  showError,
});

showNiceIntroduction();
showError(fillFromQuery(new URLSearchParams(location.search)).join(" "));
// Start is disabled in the markup, so that an early click cannot submit the form as a navigation.
setActivity("none");
