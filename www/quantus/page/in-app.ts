// Mining as the app does it: for a pool of the user's own.
import type { AppWorkload } from "../../app";
import { quantusPage } from ".";
import { ownPoolField } from "./own-pool";

export function quantusInApp(): AppWorkload {
  return { ...quantusPage, readOptions: () => ({}), fields: [ownPoolField()] };
}
