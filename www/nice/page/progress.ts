// How far the chosen server's group has come with each base.
import type { NiceMode } from "lendwatt";
import { byId, create, setText } from "../../page/dom";
import { groupDigits, roughDuration, spokenCount } from "../../page/format";
import type { BaseProgress, CreditedFind } from "../generated/types";
import { baseOption, fetchBases, offerBases } from "./bases";
import { Histogram } from "./histogram";
import { ServerPanel } from "./server-panel";

const report = byId("progress-report", HTMLElement);
const baseMenu = byId("progress-base", HTMLSelectElement);
const histogram = new Histogram(byId("progress-histogram", HTMLElement));

const news = byId("progress-news", HTMLElement);

interface Report {
  /** Tells one server and mode from another. */
  source: string;
  bases: BaseProgress[];
}

let bases: BaseProgress[] = [];
/** It outlasts a failed request. */
let lastReport: Report | null = null;
/** The visitor has picked a base other than the group's. */
let isBrowsing = false;

/** Rounded down, so that 100% means all. */
function percent(part: string, whole: string): string {
  const tenths = Number((1000n * BigInt(part)) / (BigInt(whole) || 1n));
  return tenths === 0 && BigInt(part) > 0n ? "Under 0.1%" : `${tenths / 10}%`;
}

/** A stranger's text: <bdi> keeps its direction marks from reordering ours. */
const nameOf = (name: string): HTMLElement => create("bdi", {}, String(name));

function timeLeft({ finished, searched, size, seconds_left }: BaseProgress): string {
  if (finished) return "None: it is finished";
  if (searched === size) return "Only second searches are left";
  return seconds_left ? roughDuration(seconds_left) : "Not known until results come in";
}

/** The group goes on to the next base while the last fields of one are still out. */
function baseInHand(all: BaseProgress[]): BaseProgress | undefined {
  const unfinished = all.filter(({ finished }) => !finished);
  return unfinished.findLast(({ active }) => active.length > 0) ?? unfinished.at(-1) ?? all.at(-1);
}

function describeEnd({ base, confirmed, size }: BaseProgress): string {
  return `Base ${base} is finished. Confirmed by a second search: ${percent(confirmed, size)}.`;
}

/** Announces the bases that have ended since the last report, and moves on from one that was being watched. */
function noteEnds(report: Report): void {
  const before = lastReport?.source === report.source ? lastReport.bases : null;
  lastReport = report;
  if (before === null) {
    isBrowsing = false;
    setText(news, "");
    return;
  }
  const wasFinished = (base: number): boolean => before.some((it) => it.base === base && it.finished);
  const ended = report.bases.filter(({ base, finished }) => finished && !wasFinished(base));
  if (ended.length > 0) setText(news, ended.map(describeEnd).join(" "));
  if (ended.some(({ base }) => String(base) === baseMenu.value)) isBrowsing = false;
}

function facts(progress: BaseProgress): HTMLElement[] {
  const { size, searched, confirmed, rate, active } = progress;
  const rows: [string, ...(string | Node)[]][] = [
    ["Searched", `${percent(searched, size)} of ${spokenCount(Number(size))} numbers`],
    ["Confirmed", percent(confirmed, size)],
    ["Rate", rate > 0 ? `${spokenCount(Number(rate))} numbers a second` : ""],
    ["Time left", timeLeft(progress)],
    ["Active", ...(active.length > 0 ? active.flatMap((name) => [", ", nameOf(name)]).slice(1) : ["No one"])],
  ];
  return rows
    .filter(([, value]) => value !== "")
    .flatMap(([name, ...value]) => [create("dt", {}, name), create("dd", {}, ...value)]);
}

function square([searched, confirmed]: [number, number]): HTMLElement {
  const element = create("i");
  element.style.setProperty("--searched", `${100 * searched}%`);
  element.style.setProperty("--confirmed", `${100 * confirmed}%`);
  return element;
}

function findItem({ number, num_uniques, base, username }: CreditedFind): HTMLElement {
  const score = num_uniques === base ? "is nice" : `has ${num_uniques} digits`;
  return create("li", {}, `${groupDigits(String(number))} ${score}. Found by `, nameOf(username));
}

function draw(): void {
  const progress = bases.find(({ base }) => String(base) === baseMenu.value);
  report.hidden = !progress;
  if (!progress) return;
  const { base, map, bins = [], best } = progress;
  byId("progress-map", HTMLElement).replaceChildren(...map.map(square));
  byId("progress-facts", HTMLElement).replaceChildren(...facts(progress));
  histogram.show({ base, bins: bins.map(Number) });
  const finds = best.length > 0 ? best.map(findItem) : [create("li", {}, "None yet.")];
  byId("progress-finds", HTMLElement).replaceChildren(...finds);
}

export const groupProgress = new ServerPanel<Report>({
  name: "progress",
  async fetch(root: string, mode: NiceMode): Promise<Report | string> {
    const found = await fetchBases(root, mode);
    if (found === null) return "This server does not tell its progress.";
    return { source: `${root} ${mode}`, bases: found.toSorted((a, b) => a.base - b.base) };
  },
  show(found: Report | null): void {
    bases = found?.bases ?? [];
    if (found) noteEnds(found);
    if (found?.bases.length === 0)
      setText(byId("progress-note", HTMLElement), "No one has begun this mode here yet.");
    if (found) offerBases(baseMenu, bases.toReversed().map(baseOption));
    if (found && !isBrowsing) baseMenu.value = String(baseInHand(bases)?.base);
    draw();
  },
});

baseMenu.addEventListener("change", () => {
  isBrowsing = baseMenu.value !== String(baseInHand(bases)?.base);
  draw();
});
