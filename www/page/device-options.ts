// The form's choice of what computes.
import type { DeviceOptions } from "lendwatt";
import { BACKENDS } from "../generated/constants";
import { readComfort } from "./comfort";
import { byId } from "./dom";

export const backendMenu = byId("backend", HTMLSelectElement);
export const allowSoftware = byId("allow-software", HTMLInputElement);

export function readDeviceOptions(): DeviceOptions {
  return {
    backend: BACKENDS.find((name) => name === backendMenu.value) ?? "auto",
    threads: readComfort().threads,
    allowSoftware: allowSoftware.checked,
  };
}
