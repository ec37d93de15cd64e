import type { NiceStatus } from "lendwatt";
import { byId, setText } from "../dom";
import { groupDigits } from "../format";

const percent = byId("field-percent", HTMLElement);
const progress = byId("field-progress", HTMLProgressElement);
const range = byId("field-range", HTMLElement);

export function showField(field: NiceStatus["field"]): void {
  progress.value = field?.progress ?? 0;
  setText(percent, field ? `${Math.floor(field.progress * 100)}%` : "");
  setText(
    range,
    field
      ? `${groupDigits(field.size)} numbers from ${groupDigits(field.start)}, in base ${field.base}`
      : "A field is a range of numbers that the server hands out.",
  );
}
