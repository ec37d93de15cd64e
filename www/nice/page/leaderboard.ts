// The destination's leaderboard. No server is asked unless the visitor has opened it.
import { peekDestination, watchDestination } from "../../page/destination";
import { byId, create, setText } from "../../page/dom";
import { errorText, groupDigits, spokenCount } from "../../page/format";
import { isPublic } from "../../shared/address";
import { fetchLeaders, type Leader } from "./leaders";
import { modeMenu, readMode } from "./mode";

const REFRESH_MS = 15_000;

const panel = byId("leaderboard", HTMLDetailsElement);
const note = byId("leaderboard-note", HTMLElement);
const table = byId("leaders", HTMLTableElement);

let asked: { server: string | null; at: number } | null = null;

function row({ username, fields, numbers }: Leader, index: number): HTMLElement {
  const cell = (text: string): HTMLElement => create("td", {}, text);
  // A stranger's text: <bdi> keeps its direction marks from reordering the row.
  const name = create("th", { scope: "row" }, create("bdi", {}, username));
  const counts = [groupDigits(String(fields)), spokenCount(Number(numbers))].map(cell);
  return create("tr", {}, cell(String(index + 1)), name, ...counts);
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
    const leaders = await fetchLeaders(server, readMode());
    if (leaders === null) return "This server has no leaderboard.";
    return leaders.length > 0 ? leaders : "No one has finished a field here yet.";
  } catch (error) {
    return errorText(error);
  }
}

async function load(): Promise<void> {
  if (!panel.open) return;
  const request = { server: peekDestination(), at: performance.now() };
  if (request.server !== asked?.server) show("Asking the server…");
  asked = request;
  const content = await contentFor(request.server);
  if (asked === request) show(content);
}

export function refreshLeaderboard(): void {
  if (asked && performance.now() - asked.at > REFRESH_MS) void load();
}

export function followLeaderboard(left: AbortSignal): void {
  panel.addEventListener("toggle", load, { signal: left });
  modeMenu.addEventListener("change", load, { signal: left });
  // A half-typed URL may be some other host's, which must not be contacted.
  watchDestination((isSettled) => isSettled && peekDestination() !== asked?.server && void load(), left);
  left.addEventListener("abort", () => {
    panel.open = false;
  });
}
