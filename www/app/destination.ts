// The choice of where results go, as a setting.
import type { Workload } from "lendwatt";
import { BUILT_IN_SERVER, peekDestination, setDestination } from "../page/destination";
import { byId } from "../page/dom";
import type { Changes, Field, Table } from "./field";

/** With no value for `key`, a run starts a server of its own. */
export function destinationField(workload: Workload, key: string): Field {
  return {
    workload,
    controls: { [key]: byId("server-url", HTMLElement) },
    show(table: Table): void {
      const server = String(table[key] ?? "") || null;
      const isYetToBeTyped = server === null && peekDestination() === null;
      if (!isYetToBeTyped) setDestination(server);
    },
    read(): Changes {
      const server = peekDestination();
      return { [key]: server === BUILT_IN_SERVER ? null : server };
    },
  };
}
