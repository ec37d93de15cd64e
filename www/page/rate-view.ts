import { byId, setText } from "./dom";
import { rateParts } from "./format";
import { RateChart } from "./rate-chart";

const readout = byId("rate", HTMLElement);
const value = byId("rate-value", HTMLElement);
const unit = byId("rate-unit", HTMLElement);
const chart = new RateChart(byId("rate-chart", HTMLElement));

export function showRate(rate: number): void {
  const parts = rateParts(rate);
  readout.dataset.rate = String(rate);
  setText(value, parts.value);
  setText(unit, parts.unit);
  chart.add(rate);
}

export function clearRateHistory(): void {
  chart.clear();
}
