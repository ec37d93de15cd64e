// Who has searched the most numbers for the chosen server.
import type { NiceMode } from "lendwatt";
import { byId, create } from "../../page/dom";
import { groupDigits, spokenCount } from "../../page/format";
import { isDecimal } from "../../shared/decimal";
import type { BaseProgress } from "../generated/types";
import { baseOption, fetchBases, offerBases } from "./bases";
import { askServer, ServerPanel } from "./server-panel";

const FIRST_SHOWN = 20;
const MORE_SHOWN = 100;
/** The server gives no more at once. */
const MOST_SHOWN = 1000;

interface Leader {
  /** An earlier release's server gives none. */
  rank?: number;
  /** A stranger's text. */
  username: string;
  fields: number;
  /** In decimal. */
  numbers: string;
}

interface Board {
  /** Best first, and then the visitor's own row. */
  leaders: Leader[];
  bases: BaseProgress[];
}

const table = byId("leaders", HTMLTableElement);
const baseMenu = byId("leaderboard-base", HTMLSelectElement);
const more = byId("more-leaders", HTMLButtonElement);
const nameField = byId("username", HTMLInputElement);

let limit = FIRST_SHOWN;

/** In the form in which the server keeps it. */
const ownName = (): string => nameField.value.normalize().trim() || "anonymous";

function isLeader(row: Partial<Leader> | null): row is Leader {
  return isDecimal(row?.numbers) && typeof row?.username === "string" && Number.isSafeInteger(row.fields);
}

async function fetchBoard(root: string, mode: NiceMode): Promise<Board | string> {
  const bases = (await fetchBases(root, mode)) ?? [];
  const query = new URLSearchParams({ mode, name: ownName(), limit: String(limit) });
  if (bases.some(({ base }) => String(base) === baseMenu.value)) query.set("base", baseMenu.value);
  const rows = await askServer(root, `/leaderboard?${query}`);
  if (!Array.isArray(rows) || !rows.every(isLeader)) return "This server has no leaderboard.";
  if (rows.length === 0 && !query.has("base")) return "No one has finished a field here yet.";
  return { leaders: rows.slice(0, limit + 1), bases };
}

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

function show(board: Board | null): void {
  const { leaders = [], bases = [] } = board ?? {};
  table.hidden = board === null;
  table.tBodies[0]?.replaceChildren(...leaders.map(row));
  more.hidden = leaders.length < limit || limit === MOST_SHOWN;
  byId("leaderboard-bases", HTMLElement).hidden = bases.length < 2;
  offerBases(baseMenu, [new Option("All bases", ""), ...bases.map(baseOption)]);
}

export const leaderboard = new ServerPanel({ name: "leaderboard", fetch: fetchBoard, show });

for (const control of [nameField, baseMenu]) control.addEventListener("change", leaderboard.load);
more.addEventListener("click", () => {
  limit = Math.min(limit + MORE_SHOWN, MOST_SHOWN);
  void leaderboard.load();
});
