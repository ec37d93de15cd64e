// The destination's leaderboard. No server is asked unless the visitor has opened it.
import { peekDestination, watchDestination } from "../../page/destination";
import { byId, create, setText } from "../../page/dom";
import { errorText, groupDigits, spokenCount } from "../../page/format";
import { isPublic } from "../../shared/address";
import { fetchLeaders, type Leader } from "./leaders";
import { modeMenu, readMode } from "./mode";

const REFRESH_MS = 15_000;
const AFTER_RESULT_MS = 2000;

const panel = byId("leaderboard", HTMLDetailsElement);
const note = byId("leaderboard-note", HTMLElement);
const table = byId("leaders", HTMLTableElement);
const nameField = byId("username", HTMLInputElement);

let asked: { server: string | null; mode: string; at: number } | null = null;
let hasNewResult = false;
let isLoading = false;
let timer: ReturnType<typeof setTimeout> | undefined;

const ownName = (): string => nameField.value.trim() || "anonymous";

function row({ rank, username, fields, numbers }: Leader, index: number): HTMLElement {
  const cell = (text: string): HTMLElement => create("td", {}, text);
  // A stranger's text: <bdi> keeps its direction marks from reordering the row.
  const name = create("th", { scope: "row" }, create("bdi", {}, username));
  const counts = [groupDigits(String(fields)), spokenCount(Number(numbers))].map(cell);
  return create(
    "tr",
    username === ownName() ? { class: "own" } : {},
    cell(groupDigits(String(rank ?? index + 1))),
    name,
    ...counts,
  );
}

/** A sentence stands in for the rows where there are none. */
function show(content: Leader[] | string): void {
  const leaders = typeof content === "string" ? [] : content;
  setText(note, typeof content === "string" ? content : "");
  table.hidden = leaders.length === 0;
  table.tBodies[0]?.replaceChildren(...leaders.map(row));
}

async function contentFor(server: string | null): Promise<Leader[] | string> {
  if (server === null) return "Enter the server’s URL to see its leaderboard.";
  if (isPublic(server)) return "The public search shows its leaderboard at nicenumbers.net.";
  try {
    const leaders = await fetchLeaders(server, readMode(), ownName());
    if (leaders === null) return "This server has no leaderboard.";
    return leaders.length > 0 ? leaders : "No one has finished a field here yet.";
  } catch (error) {
    return errorText(error);
  }
}

async function load(): Promise<void> {
  clearTimeout(timer);
  if (!panel.open) return;
  const request = { server: peekDestination(), mode: readMode(), at: performance.now() };
  if (request.server !== asked?.server || request.mode !== asked.mode) show("Asking the server…");
  [asked, hasNewResult, isLoading] = [request, false, true];
  const content = await contentFor(request.server);
  if (asked !== request) return;
  isLoading = false;
  show(content);
  loadAgainAfter(hasNewResult ? AFTER_RESULT_MS : REFRESH_MS);
}

function loadAgainAfter(milliseconds: number): void {
  clearTimeout(timer);
  // Not for a URL that is being typed.
  const again = (): void => {
    if (document.hidden || peekDestination() !== asked?.server) loadAgainAfter(REFRESH_MS);
    else void load();
  };
  timer = setTimeout(again, milliseconds);
}

export function refreshLeaderboard(): void {
  hasNewResult = true;
  if (asked && panel.open && !isLoading) loadAgainAfter(asked.at + AFTER_RESULT_MS - performance.now());
}

export function followLeaderboard(left: AbortSignal): void {
  panel.addEventListener("toggle", load, { signal: left });
  modeMenu.addEventListener("change", load, { signal: left });
  nameField.addEventListener("change", load, { signal: left });
  // A half-typed URL may be some other host's, which must not be contacted.
  watchDestination((isSettled) => isSettled && peekDestination() !== asked?.server && void load(), left);
  left.addEventListener("abort", () => {
    panel.open = false;
  });
}
