import type { NiceStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { isAuto, readMode } from "./mode";
import { ODDS_IN_ANY_BASE, oddsInBase, WHAT_MODE_FINDS } from "./odds";

const ofMode = byId("odds-mode", HTMLElement);
const ofBase = byId("odds-base", HTMLElement);

/** Only a field tells which base the server is on. */
export function showOdds(field: NiceStatus["field"]): void {
  const mode = readMode();
  setText(ofMode, WHAT_MODE_FINDS[isAuto() && !field ? "auto" : mode]);
  setText(ofBase, field ? oddsInBase(mode, field.base, Number(field.size)) : ODDS_IN_ANY_BASE);
}
