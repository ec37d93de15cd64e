import "./locale";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

const WINDOW_SECONDS = 60;
/** The rate is a two-second average, so closer samples would cost redraws and show nothing new. */
const SAMPLE_SECONDS = 0.9;

interface Sample {
  time: number;
  rate: number;
}

/** A canvas cannot use CSS variables, so each redraw looks them up. */
function themeColor(name: string): () => string {
  return () => getComputedStyle(document.documentElement).getPropertyValue(name);
}

function plotOptions(host: HTMLElement, axisLabel: (rate: number) => string): uPlot.Options {
  const axis: uPlot.Axis = {
    stroke: themeColor("--muted"),
    font: `11px ${getComputedStyle(host).fontFamily}`,
    ticks: { show: false },
  };
  return {
    width: host.clientWidth,
    height: host.clientHeight,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [-WINDOW_SECONDS, 0] },
      // From zero, so that jitter looks as small as it is.
      y: { range: (_plot, _min, max) => [0, max > 0 ? max * 1.2 : 1] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        gap: 9,
        grid: { show: false },
        splits: [-WINDOW_SECONDS, -WINDOW_SECONDS / 2, 0],
        values: (_plot, ages) => ages.map((age) => (age === 0 ? "now" : `${-age} s ago`)),
      },
      {
        ...axis,
        size: 42,
        space: 24,
        grid: { stroke: themeColor("--line"), width: 1 },
        values: (_plot, rates) => rates.map((rate) => (rate === 0 || rate > 1 ? axisLabel(rate) : "")),
      },
    ],
    series: [
      {},
      { stroke: themeColor("--green"), fill: themeColor("--green-wash"), width: 2, points: { show: false } },
    ],
  };
}

/** The last minute of rates. */
export class RateChart {
  axisLabel: (rate: number) => string = String;
  readonly #plot: uPlot;
  #samples: Sample[] = [];

  constructor(host: HTMLElement) {
    const options = plotOptions(host, (rate) => this.axisLabel(rate));
    this.#plot = new uPlot(options, [[0], [0]], host);
    new ResizeObserver(() => {
      this.#plot.setSize({ width: host.clientWidth, height: host.clientHeight });
    }).observe(host);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#plot.redraw());
  }

  add(rate: number): void {
    const now = performance.now() / 1000;
    const last = this.#samples.at(-1);
    // A fall to zero is always drawn: it may be the last status for a long while.
    const halted = rate === 0 && last?.rate !== 0;
    if (last && now - last.time < SAMPLE_SECONDS && !halted) return;
    // One sample beyond the window lets the line reach the left edge.
    this.#samples = this.#samples.filter(({ time }) => now - time < WINDOW_SECONDS + 2 * SAMPLE_SECONDS);
    // A pause sends no statuses, and must not be drawn as a slow climb.
    if (last?.rate === 0) this.#samples.push({ time: Math.max(last.time, now - SAMPLE_SECONDS), rate: 0 });
    this.#samples.push({ time: now, rate });
    if (document.hidden) return;
    this.#plot.setData([
      this.#samples.map((sample) => sample.time - now),
      this.#samples.map((sample) => sample.rate),
    ]);
  }

  clear(): void {
    this.#samples = [];
    this.#plot.setData([[0], [0]]);
  }
}
