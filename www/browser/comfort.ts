// Offers only those ways of sharing the machine that this browser has.
import { CORES, watchComfort } from "../page/comfort";
import { byId } from "../page/dom";
import { type Battery, findBattery } from "../shared/battery";

const pauseOnBattery = byId("pause-on-battery", HTMLInputElement);

function offerIf(isPossible: boolean, checkbox: HTMLInputElement): void {
  checkbox.disabled = !isPossible;
  byId(`${checkbox.id}-missing`, HTMLElement).hidden = isPossible;
}

/** A phone is nearly always on battery, and its owner should not have to search the options for the cure. */
function offerRunningOn(battery: Battery): void {
  const button = byId("use-battery", HTMLButtonElement);
  const refresh = (): void => {
    button.hidden = battery.charging || !pauseOnBattery.checked;
  };
  battery.addEventListener("chargingchange", refresh);
  watchComfort(refresh);
  refresh();
  button.addEventListener("click", () => {
    // This button is about to disappear.
    byId("stop", HTMLButtonElement).focus();
    pauseOnBattery.click();
  });
}

export function offerComfort(): void {
  byId("threads", HTMLInputElement).value = String(Math.max(1, CORES - 1));
  void findBattery().then((battery) => {
    offerIf(battery !== undefined, pauseOnBattery);
    if (battery) offerRunningOn(battery);
  });
  offerIf("wakeLock" in navigator, byId("keep-awake", HTMLInputElement));
}
