// The bases that a server has begun, and a menu of them.
import type { NiceMode } from "lendwatt";
import { isDecimal } from "../../shared/decimal";
import type { BaseProgress } from "../generated/types";
import { askServer } from "./server-panel";

const BASES = { least: 2, most: 128 };

/** A stranger's server may send anything. */
function isProgress(it: Partial<BaseProgress> | null): it is BaseProgress {
  const isBase =
    Number.isInteger(it?.base) && Number(it?.base) >= BASES.least && Number(it?.base) <= BASES.most;
  return (
    isBase &&
    [it?.size, it?.searched, it?.confirmed].every(isDecimal) &&
    [it?.map, it?.active, it?.best].every(Array.isArray)
  );
}

export async function fetchBases(root: string, mode: NiceMode): Promise<BaseProgress[] | null> {
  const bases = await askServer(root, "/progress");
  return Array.isArray(bases) && bases.every(isProgress) ? bases.filter((it) => it.mode === mode) : null;
}

/** Keeps what is chosen, and leaves an open menu alone. */
export function offerBases(menu: HTMLSelectElement, options: HTMLOptionElement[]): void {
  const chosen = menu.value;
  if (menu.textContent === options.map(({ text }) => text).join("")) return;
  menu.replaceChildren(...options);
  if (options.some(({ value }) => value === chosen)) menu.value = chosen;
}

export const baseOption = ({ base, finished }: BaseProgress): HTMLOptionElement =>
  new Option(`Base ${base}${finished ? ", finished" : ""}`, String(base));
