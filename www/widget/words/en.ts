import type { Words } from "./words";

export const en: Words = {
  controls: {
    start: "Start",
    stop: "Stop",
    retry: "Try again",
    "try-now": "Try now",
    intensity: "Intensity",
    battery: "Pause on battery",
  },
  states: {
    idle: "Nothing runs until you press “#”.",
    starting: "Starting.",
    checking: "Checking this device.",
    waiting: "Waiting for the server.",
    paused: "Paused.",
    finishing: "Finishing the work in hand.",
    stopped: "Stopped.",
  },
  reasons: {
    "on-battery": "Paused on battery. Plug in to go on.",
    "tab-hidden": "Paused while this tab is hidden.",
    unreachable: "The server could not be reached.",
    busy: "The server is busy or restarting.",
    "wrong-address": "No Lendwatt server answers at this address.",
    refused: "The server refused the request. The site’s owner can check its address and settings.",
    banned: "The server’s organiser has banned the name that this work is credited to.",
    "no-work": "The server has no work just now.",
    "search-finished": "This server’s search is finished.",
    "no-gpu": "This browser offers no usable GPU. The site’s owner can choose the CPU instead.",
  },
  retrying: "Trying again shortly.",
  unsent: {
    one: "# result is still to be sent.",
    other: "# results are still to be sent.",
  },
  errors: {
    site: "This box is not set up correctly. The site’s owner can mend that.",
    browser: "This browser cannot do the work. Use a current Chrome, Edge, Firefox or Safari.",
    other: "An error has stopped the work.",
  },
};
