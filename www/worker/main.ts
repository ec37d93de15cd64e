/** The script of every worker. Its first message makes it either the engine or one of the CPU workers. */

import { Controls, initSync, searchOnCpu, work } from "lendwatt-wasm";
import type { Adapter } from "../shared/adapter";
import type { Assignment, Directive, Instruction, TaskSpec } from "../shared/protocol";
import { allReleased } from "./locks";
import { report } from "./report";
import { Store } from "./store";
import { describeChosenAdapter, watchRequests } from "./troubles";

self.onmessage = ({ data: assignment }: MessageEvent<Assignment>): void => {
  initSync({ module: assignment.module });
  if (assignment.task === "cpu") {
    serveEngine(assignment.port);
  } else {
    report({ kind: "alive" });
    setInterval(() => report({ kind: "alive" }), 1000);
    void run(assignment, assignment.directive);
  }
};

/** Its other half is `src/browser/cpu_worker.rs`. */
function serveEngine(port: MessagePort): void {
  port.onmessage = ({ data }: MessageEvent<[string, unknown]>): void =>
    port.postMessage(searchOnCpu(...data));
  self.addEventListener("error", ({ message }) => {
    // The module's state is unknown after a crash, so later searches get the same answer.
    port.onmessage = (): void => port.postMessage(message);
    port.postMessage(message);
  });
}

async function run(spec: TaskSpec, first: Directive | undefined): Promise<void> {
  const controls = new Controls();
  const obey = ({ command, intensity, threads }: Directive): void =>
    controls.order(command, intensity, threads);
  if (first) obey(first);
  self.onmessage = ({ data }: MessageEvent<Instruction>): void =>
    data.command === "try-now" ? controls.tryNow() : obey(data);

  watchRequests(spec.options.username);
  const describeAdapter = (): Promise<Adapter> => describeChosenAdapter(spec.device);
  const value = await work({ ...spec, store: new Store(), describeAdapter }, controls);
  // A lease would outlast its worker.
  await allReleased();
  report({ kind: "done", value });
}
