/** The engine tells of a failure in English. These give the page a code for it too. */

import { type Adapter, describeAdapter } from "../shared/adapter";
import { readText } from "../shared/http";
import type { DeviceChoice } from "../shared/protocol";
import { type RequestTrouble, troubleWith } from "../shared/reason";
import { report } from "./report";

/** `BANNED` in `src/nice/wire.rs`. */
const BANNED = "banned";

/** A result from an earlier run may go under another name, whose ban does not end this run. */
async function isBanOf(username: string | undefined, sent: unknown, refusal: Response): Promise<boolean> {
  try {
    const sender = typeof sent === "string" ? (JSON.parse(sent).username ?? username) : username;
    return sender === username && JSON.parse(await readText(refusal.clone())).reason === BANNED;
  } catch {
    return false;
  }
}

/** Reports how the engine's requests end, whenever that changes, and a ban of the run's name. */
export function watchRequests(username: string | undefined): void {
  const send = self.fetch.bind(self);
  let last: RequestTrouble | null = null;
  let hasReachedServer = false;
  const note = (found: RequestTrouble | null): void => {
    hasReachedServer ||= found === null;
    // An address that has worked is not wrong: something else answers for the server now.
    const trouble = found === "wrong-address" && hasReachedServer ? "unreachable" : found;
    if (trouble !== last) report({ kind: "request-trouble", trouble });
    last = trouble;
  };
  self.fetch = async (url, options): Promise<Response> => {
    try {
      const reply = await send(url, options);
      // An opaque reply only answers the engine's question of why a request failed.
      if (reply.type === "opaque") return reply;
      const trouble = troubleWith(reply);
      if (trouble === "refused" && (await isBanOf(username, options?.body, reply)))
        report({ kind: "banned" });
      note(trouble);
      return reply;
    } catch (error) {
      if (!options?.signal?.aborted) note("unreachable");
      throw error;
    }
  };
}

/** As `describeAdapter`. It also reports when the GPU is the only choice, and there is none to be had. */
export async function describeChosenAdapter({ backend, allowSoftware }: DeviceChoice): Promise<Adapter> {
  let adapter: Adapter | undefined;
  try {
    adapter = await describeAdapter();
    return adapter;
  } finally {
    const isUsable = adapter !== undefined && (allowSoftware || !adapter.isSoftware);
    if (backend === "webgpu" && !isUsable) report({ kind: "no-gpu" });
  }
}
