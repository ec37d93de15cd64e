// The mode in which the app chooses the search itself. The page shows the search that it is on.
import type { NiceMode, Status } from "lendwatt";
import { readHistory } from "../../app/records";
import type { PageWorkload, TotalsName } from "../../page/workload";
import { AUTO, modeMenu, readMode, setModeOfAuto } from "./mode";

/** `AutoStatus` in `src/nice/session/auto/report.rs`. */
type StatusInApp = Status<"nice"> & { auto?: { mode: NiceMode; reason: string } };

/** Each worker first says that nice-only suits, and only a field bears that out. */
function settledMode({ auto, field }: StatusInApp): NiceMode | null {
  return auto && (field || auto.reason !== "suits") ? auto.mode : null;
}

async function lastDayOf(totals: TotalsName): Promise<string> {
  const history = await readHistory(totals).catch(() => null);
  const days = Object.keys(history?.days ?? {});
  return days.sort().at(-1) ?? "";
}

async function modeLastSearched(): Promise<NiceMode> {
  const [detailed, niceOnly] = await Promise.all([lastDayOf("nice"), lastDayOf("nice-only")]);
  return niceOnly !== "" && niceOnly >= detailed ? "niceonly" : "detailed";
}

export function withAutoMode(page: PageWorkload<"nice">): PageWorkload<"nice"> {
  // The menu's first choice stands for a settings file that names none.
  modeMenu.add(new Option("Automatic", AUTO, true, true), 0);
  let hasHeardMode = false;
  void modeLastSearched().then((mode) => {
    if (!hasHeardMode) setModeOfAuto(mode);
  });
  return {
    ...page,
    showStatus(status: StatusInApp): void {
      const mode = settledMode(status);
      if (mode) {
        hasHeardMode = true;
        setModeOfAuto(mode);
      }
      page.showStatus(status);
    },
    hasOtherTotals: ({ auto }: StatusInApp) => Boolean(auto && auto.mode !== readMode()),
  };
}
