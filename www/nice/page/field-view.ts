import type { NiceStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { groupDigits, roughDuration } from "../../page/format";

const percent = byId("field-percent", HTMLElement);
const progress = byId("field-progress", HTMLProgressElement);
const range = byId("field-range", HTMLElement);

export function showField(field: NiceStatus["field"]): void {
  progress.value = field?.progress ?? 0;
  const left = field?.secondsLeft ? `, ${roughDuration(field.secondsLeft)} left` : "";
  setText(percent, field ? `${Math.floor(field.progress * 100)}%${left}` : "");
  setText(
    range,
    field
      ? `${groupDigits(field.size)} numbers from ${groupDigits(field.start)}, in base\u00a0${field.base}`
      : "A field is a range of numbers that the server hands out.",
  );
}
