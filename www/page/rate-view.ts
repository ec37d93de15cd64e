import { byId, setText } from "./dom";
import type { RateFormat } from "./format";
import { RateChart } from "./rate-chart";

const readout = byId("rate", HTMLElement);
const value = byId("rate-value", HTMLElement);
const unit = byId("rate-unit", HTMLElement);
const chart = new RateChart(byId("rate-chart", HTMLElement));

export function showRate(rate: number, format: RateFormat): void {
  const parts = format.parts(rate);
  readout.dataset.rate = String(rate);
  setText(value, parts.value);
  setText(unit, parts.unit);
  chart.add(rate);
}

export function resetRate(format: RateFormat): void {
  chart.axisLabel = format.axisLabel;
  showRate(0, format);
  chart.clear();
}

export function clearRateHistory(): void {
  chart.clear();
}
