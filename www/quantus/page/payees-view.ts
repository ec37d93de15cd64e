// In the app: the notice of who is paid, from the settings as a run would take them.
import type { Status } from "lendwatt";
import type { AppStatus } from "../../app/generated/types";
import { byId, create } from "../../page/dom";
import { isActive } from "../../shared/status";

export interface Source {
  kind: "pool" | "node" | "relay";
  address: string;
  /** A pool's login, with its worker. */
  user: string | null;
  hasPassword: boolean;
  /** False if the login is the name of an account at the pool. */
  isAddress: boolean | null;
}

type Words = (string | HTMLElement)[];

const detail = byId("terms-detail", HTMLElement);

let fromSettings: Words = [];
let fromRun: Words | null = null;

function describe({ kind, address, user, isAddress }: Source, poolName: string): Words {
  if (kind !== "pool") return [`The ${kind} at ${address}, from settings.toml, pays its own operator. `];
  const login = create("bdi", { class: "payee" }, user ?? "");
  if (isAddress) return [`${poolName} pays `, login, ". "];
  return [
    `${poolName} credits the account `,
    login,
    ". That is no Quantus address, so the pool must know it. ",
  ];
}

function describeAll(sources: Source[]): Words {
  const [first] = sources;
  const hasOneLogin = sources.every(({ kind, user }) => kind === "pool" && user === first?.user);
  if (first && hasOneLogin) return describe(first, sources.length === 1 ? "The pool" : "Each pool");
  return sources.flatMap((source) => describe(source, source.address));
}

function describeSettings(sources: Source[] | null, isPractice: boolean): Words {
  if (sources === null) return ["Who is paid is shown once the pool and your address are saved."];
  if (sources.length > 0) return describeAll(sources);
  return [
    isPractice
      ? "These are practice jobs, and no one is paid."
      : "Enter a pool, and the address that it should pay.",
  ];
}

function draw(): void {
  const words = fromRun ?? fromSettings;
  // It is read out whenever it is written.
  const text = words.map((part) => (typeof part === "string" ? part : part.textContent)).join("");
  if (text !== detail.textContent) detail.replaceChildren(...words);
}

/** `sources` is null while the form differs from what is saved. */
export function showPayees(sources: Source[] | null, isPractice: boolean): void {
  fromSettings = describeSettings(sources, isPractice);
  draw();
}

/** While the file is not wholly in effect, only the run knows who is paid. */
export function showPayeeOfRun(status: Pick<Status, "state"> & Partial<AppStatus>): void {
  fromRun = null;
  if (isActive(status) && status.settingsProblems?.length) {
    fromRun = status.credited
      ? ["This run pays ", create("bdi", { class: "payee" }, status.credited), "."]
      : ["This run goes on with the settings that it had."];
  }
  draw();
}
