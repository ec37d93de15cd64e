import { create } from "../dom";

export function copyableReport(title: string, report: string): HTMLElement[] {
  const text = create("textarea", {
    class: "report",
    readonly: "",
    wrap: "off",
    "aria-label": title,
  });
  text.value = report;
  const outcome = create("span", { class: "aside" });
  const copy = create("button", {}, "Copy the report");
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.value);
      outcome.textContent = "Copied.";
    } catch {
      text.select();
      outcome.textContent = "The browser refused. The text is selected for you to copy.";
    }
  });
  return [text, create("p", { class: "report-actions" }, copy, outcome)];
}
