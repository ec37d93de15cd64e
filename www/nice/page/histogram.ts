// How many numbers had each count of distinct digits. The scale is logarithmic, because the tail that
// matters lies ten orders of magnitude below the peak.
import { create, setText } from "../../page/dom";
import { counted, groupDigits, shortCount, spokenCount } from "../../page/format";
import { nearMissCutoff } from "./near-miss";

/** The base whose empty axes are drawn before there are any counts. */
const FRONTIER_BASE = 50;
/** The axis starts this many decades below 1, so that a count of 1 still has a bar. */
const FOOT = 0.5;
const MOST_GRID_STEPS = 4;

interface Counts {
  base: number;
  /** In decimal, where a double would round them. */
  bins: (number | string)[];
}

function placed(className: string, text: string, fraction: number): HTMLElement {
  const element = create("span", { class: className }, text);
  element.style.setProperty("--at", String(fraction));
  return element;
}

export class Histogram {
  readonly #plot = create("div", { class: "histogram-plot" });
  readonly #caption = create("p", { class: "caption" });
  #bars: HTMLElement[] = [];
  #bins: Counts["bins"] = [];
  #decades = 0;

  constructor(host: HTMLElement) {
    this.#plot.role = "img";
    // On demand, so that a redraw does not rewrite every bar's tooltip.
    this.#plot.addEventListener("pointermove", ({ target }) => {
      const index = target instanceof HTMLElement ? this.#bars.indexOf(target) : -1;
      const count = groupDigits(String(this.#bins[index] ?? 0));
      this.#plot.title = index < 0 ? "" : `${index + 1} distinct digits: ${count}`;
    });
    host.append(this.#plot, this.#caption);
  }

  show(counts: Counts | null): void {
    const base = counts?.base ?? FRONTIER_BASE;
    this.#bins = counts?.bins ?? [];
    const bins = this.#bins.map(Number);
    const peak = Math.max(0, ...bins);
    const decades = peak > 0 ? Math.max(1, Math.ceil(Math.log10(peak))) : 9;
    if (base !== this.#bars.length || decades !== this.#decades) this.#drawAxes(base, decades);

    this.#bars.forEach((bar, index) => {
      const count = bins[index] ?? 0;
      // Rounded to about a pixel, so that most updates leave most bars untouched.
      const height = `${count > 0 ? (100 * this.#heightOf(Math.log10(count))).toFixed(0) : 0}%`;
      if (bar.style.height !== height) bar.style.height = height;
    });
    this.#describe(base, bins, peak);
  }

  #heightOf(decade: number): number {
    return (decade + FOOT) / (this.#decades + FOOT);
  }

  #drawAxes(base: number, decades: number): void {
    this.#decades = decades;
    const cutoff = nearMissCutoff(base);
    const marks = [placed("near-zone", "", cutoff / base)];
    // In the smallest bases, any number above the cutoff has every digit.
    const label = cutoff + 1 < base ? `near miss: ${cutoff + 1}+` : `nice: ${base}`;
    marks.push(create("span", { class: "near-label" }, label));

    const decadeStep = [1, 2, 3].find((step) => decades / step <= MOST_GRID_STEPS) ?? 6;
    for (let decade = 0; decade <= decades; decade += decadeStep) {
      marks.push(placed("grid-line", shortCount(10 ** decade), this.#heightOf(decade)));
    }
    const digitStep = base <= 20 ? 2 : base <= 60 ? 10 : 20;
    for (let digits = digitStep; digits <= base; digits += digitStep) {
      marks.push(placed("x-label", String(digits), (digits - 0.5) / base));
    }

    this.#bars = Array.from({ length: base }, (_, index) =>
      create("i", { class: index >= cutoff ? "near" : "" }),
    );
    this.#plot.classList.toggle("dense", base > 60);
    this.#plot.replaceChildren(...marks, ...this.#bars);
  }

  #describe(base: number, bins: number[], peak: number): void {
    if (peak === 0) {
      this.#plot.ariaLabel = "An empty histogram";
      setText(this.#caption, "Every number searched is counted here, by how many distinct digits it has.");
      return;
    }
    const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);
    const near = sum(bins.slice(nearMissCutoff(base), base - 1));
    const nice = bins[base - 1] ?? 0;
    const misses = `${groupDigits(String(near))} near ${near === 1 ? "miss" : "misses"}`;
    const finds = nice > 0 ? `${counted(nice, "nice number")} and ${misses}` : misses;
    this.#plot.ariaLabel = `A histogram that peaks at ${bins.indexOf(peak) + 1} distinct digits of ${base}`;
    setText(this.#caption, `${spokenCount(sum(bins))} numbers in base ${base}, with ${finds}. Log scale.`);
  }
}
