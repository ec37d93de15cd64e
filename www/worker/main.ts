/** The script of every worker. Its first message makes it either the engine or one of the CPU workers. */

import { Controls, initSync, probe, searchOnCpu, work } from "lendwatt-wasm";
import type { Assignment, CpuReply, CpuRequest, Instruction, Order } from "../shared/protocol";
import { Host } from "./host";
import { allReleased } from "./locks";
import { report, reportFailure } from "./report";

self.onmessage = ({ data: assignment }: MessageEvent<Assignment>): void => {
  initSync({ module: assignment.module });
  if (assignment.task === "cpu") {
    serveEngine(assignment.port);
  } else {
    report({ kind: "alive" });
    setInterval(() => report({ kind: "alive" }), 1000);
    void run(new Host(assignment), assignment.order);
  }
};

function serveEngine(port: MessagePort): void {
  const reply = (message: CpuReply): void => port.postMessage(message);
  port.onmessage = ({ data }: MessageEvent<CpuRequest>): void =>
    reply({ findings: searchOnCpu(data.workload, data.work) });
  self.addEventListener("error", ({ message }) => reply({ failure: message }));
}

async function run(host: Host, firstOrder: Order | undefined): Promise<void> {
  const controls = new Controls();
  const obey = ({ command, intensity, threads }: Order): void => controls.order(command, intensity, threads);
  if (firstOrder) obey(firstOrder);
  self.onmessage = ({ data }: MessageEvent<Instruction>): void =>
    data.command === "try-now" ? controls.tryNow() : obey(data);

  let json = "null";
  try {
    json = await (host.task === "probe" ? probe(host) : work(host, controls));
  } catch (why) {
    if (why instanceof RangeError) reportFailure("bad-options", why.message);
    else reportFailure("failed", String(why));
  }
  // A lease would outlast its worker.
  await allReleased();
  report({ kind: "done", json });
}
