import type { NiceStatus } from "lendwatt";
import { byId, setText } from "../../page/dom";
import { counted, groupDigits, progressText } from "../../page/format";

const percent = byId("field-percent", HTMLElement);
const progress = byId("field-progress", HTMLProgressElement);
const range = byId("field-range", HTMLElement);

export function showField(field: NiceStatus["field"]): void {
  progress.value = field?.progress ?? 0;
  setText(percent, field ? progressText(field.progress, field.secondsLeft) : "");
  setText(range, describe(field));
}

function describe(field: NiceStatus["field"]): string {
  if (!field) return "A field is a range of numbers that the server hands out.";
  const numbers = counted(field.size, "number");
  return field.coordinate
    ? `${numbers} from all over base\u00a0${field.base}, which share some middle digits`
    : `${numbers} from ${groupDigits(field.start)}, in base\u00a0${field.base}`;
}
