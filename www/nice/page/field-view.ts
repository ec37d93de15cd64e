import type { NiceStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { counted, groupDigits, progressText } from "../../page/format";

const percent = byId("field-percent", HTMLElement);
const progress = byId("field-progress", HTMLProgressElement);
const range = byId("field-range", HTMLElement);

export function showField(field: NiceStatus["field"]): void {
  progress.value = field?.progress ?? 0;
  setText(percent, field ? progressText(field.progress, field.secondsLeft) : "");
  setText(
    range,
    field
      ? `${counted(field.size, "number")} from ${groupDigits(field.start)}, in base\u00a0${field.base}`
      : "A field is a range of numbers that the server hands out.",
  );
}
