// The choice among this computer's GPUs.
import { byId, create } from "../page/dom";
import { ask } from "./api";
import type { Changes, Field, Table } from "./field";

interface Gpu {
  index: number;
  name: string;
  kind: string;
  backends: string[];
}

const list = byId("gpus", HTMLElement);
const boxes = new Map<Gpu, HTMLInputElement>();

/** As the program chooses: the cards of the best kind. */
function usualGpus(): Gpu[] {
  const real = [...boxes.keys()].filter(({ kind }) => kind !== "software");
  return real.filter(({ kind }) => kind === real[0]?.kind);
}

function show(table: Table): void {
  const named = (table.device as string[] | undefined)?.map((text) => text.trim().toLowerCase());
  const isNamed = ({ index, name }: Gpu): boolean | undefined =>
    named?.some((text) => (/^\d+$/.test(text) ? Number(text) === index : name.toLowerCase().includes(text)));
  const wantsCpu = table.backend === "cpu";
  for (const [gpu, box] of boxes) box.checked = !wantsCpu && (isNamed(gpu) ?? usualGpus().includes(gpu));
}

function read(): Changes {
  const ticked = [...boxes].filter(([, box]) => box.checked).map(([gpu]) => gpu);
  const indices = (gpus: Gpu[]): string => gpus.map(({ index }) => index).join();
  const isUsual = indices(ticked) === indices(usualGpus());
  return {
    backend: ticked.length === 0 && !isUsual ? "cpu" : null,
    device: isUsual ? null : indices(ticked) || null,
    "allow-software": ticked.some(({ kind }) => kind === "software") || null,
  };
}

/** For a command that reads no settings. */
export function deviceFlags(): string[] {
  const flags = Object.entries(read()).filter(([, value]) => value !== null);
  return flags.map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
}

export async function devicesField(): Promise<Field> {
  const { gpus }: { gpus: Gpu[] } = JSON.parse(await ask("POST", "/app/tool", ["devices", "--json"]));
  const rows = gpus.map((gpu) => {
    const box = create("input", { type: "checkbox" });
    boxes.set(gpu, box);
    const detail = gpu.kind === "software" ? "only a software renderer" : gpu.backends.join(", ");
    return create(
      "label",
      { class: "check" },
      box,
      create("span", {}, gpu.name, " ", create("span", { class: "aside" }, detail)),
    );
  });
  const note = gpus.length > 0 ? "With none ticked, the CPU works." : "No GPU was found, so the CPU works.";
  list.replaceChildren(...rows, create("p", { class: "caption" }, note));
  return { controls: { device: list, backend: list }, show, read };
}
