// The finished fields of the chosen mode and server: accepted in this visit, still to be sent, and refused.
import { type NiceMode, type NiceStatus, type UnsentResults, unsentResults } from "lendwatt";
import { isApp } from "../../app/api";
import { peekDestination, watchDestination } from "../../page/destination";
import { byId, setText } from "../../page/dom";
import { groupDigits } from "../../page/format";
import { modeMenu, readMode } from "./mode";

const REFRESH_MS = 1000;

const accepted = byId("accepted", HTMLElement);
const unsent = byId("unsent", HTMLElement);

/** By `scope`. A stopped run may still be delivering when the visitor has chosen other work. */
const acceptedFields = new Map<string, number>();
let lastStatusAt = -Infinity;

const scope = (mode: NiceMode | undefined, server: string | null | undefined): string => `${mode} ${server}`;
const chosenScope = (): string => scope(readMode(), peekDestination());

function showAccepted(): void {
  setText(accepted, groupDigits(String(acceptedFields.get(chosenScope()) ?? 0)));
}

function show(results: UnsentResults, isSending: boolean): void {
  const [waiting, refused] = [results.unsent, results.refused].map((count) => groupDigits(String(count)));
  const parts = [
    results.unsent > 0 && (isSending ? `+${waiting} on the way` : `+${waiting} kept for the next Start`),
    results.refused > 0 && `${refused} refused, and kept`,
  ];
  setText(unsent, parts.filter(Boolean).join("; "));
}

export function countAcceptedField({ mode, server }: { mode?: NiceMode; server?: string }): void {
  if (isApp) return;
  const key = scope(mode, server);
  acceptedFields.set(key, (acceptedFields.get(key) ?? 0) + 1);
  showAccepted();
}

export function showFields(status: NiceStatus): void {
  lastStatusAt = performance.now();
  show(status, !isApp || status.state !== "stopped");
  // The app's run may be older than this visit.
  if (isApp) setText(accepted, groupDigits(String(status.accepted)));
}

async function showStored(): Promise<void> {
  const [asked, server] = [chosenScope(), peekDestination()];
  const stored =
    server === null || isApp ? null : await unsentResults({ server, mode: readMode() }).catch(() => null);
  const isReported = performance.now() - lastStatusAt < REFRESH_MS;
  if (asked === chosenScope() && !isReported) show(stored ?? { unsent: 0, refused: 0 }, false);
}

export function followFields(left: AbortSignal): void {
  const refresh = (): void => {
    lastStatusAt = -Infinity;
    showAccepted();
    void showStored();
  };
  const timer = setInterval(() => isApp || document.hidden || showStored(), REFRESH_MS);
  left.addEventListener("abort", () => clearInterval(timer));
  modeMenu.addEventListener("change", refresh, { signal: left });
  watchDestination(refresh, left);
  refresh();
}
