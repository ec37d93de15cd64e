// The choice of where results go, as a setting.
import type { Workload } from "lendwatt";
import { BUILT_IN_SERVER, clearDestination, peekDestination, setDestination } from "../page/destination";
import { byId } from "../page/dom";
import type { Changes, Field, Table } from "./field";

/** The setting's word for the server that a run starts for itself. */
const LOCAL = "local";

/** With no value for `key`, nothing is chosen. */
export function destinationField(workload: Workload, key: string): Field {
  clearDestination();
  return {
    workload,
    controls: { [key]: byId("server-url", HTMLElement) },
    show(table: Table): void {
      const server = String(table[key] ?? "");
      if (server) setDestination(server.toLowerCase() === LOCAL ? null : server);
      // Otherwise a URL may be about to be typed.
      else if (peekDestination() !== null) clearDestination();
    },
    read(): Changes {
      const server = peekDestination();
      return { [key]: server === BUILT_IN_SERVER ? LOCAL : server };
    },
  };
}
