// The switch that starts the app when the user logs in.
import { byId } from "../page/dom";
import { ask, get, Refusal } from "./api";
import { report } from "./errors";
import { RefusalView } from "./refusal-view";

export async function offerAutostart(): Promise<void> {
  const box = byId("autostart", HTMLInputElement);
  const refusal = new RefusalView();
  box.checked = await get("/app/autostart");
  box.addEventListener("change", async () => {
    refusal.clear();
    try {
      await ask("PUT", "/app/autostart", box.checked);
    } catch (error) {
      box.checked = !box.checked;
      if (error instanceof Refusal) refusal.show(box, error.message);
      else report(error);
    }
  });
}
