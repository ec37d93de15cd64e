/** The script of every worker. Its first message makes it either the engine or one of the CPU workers. */

import { bench, Controls, contribute, initSync, probe, scan, searchOnCpu } from "lendwatt-wasm";
import type { Assignment, CpuReply, CpuRequest, Order, Task } from "../shared/protocol";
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
    void run(assignment.task, new Host(assignment), assignment.order);
  }
};

function serveEngine(port: MessagePort): void {
  const reply = (message: CpuReply): void => port.postMessage(message);
  port.onmessage = ({ data }: MessageEvent<CpuRequest>): void =>
    reply({ findings: searchOnCpu(data.workload, data.work) });
  self.addEventListener("error", ({ message }) => reply({ failure: message }));
}

async function run(task: Task, host: Host, order: Order | undefined): Promise<void> {
  let json = "null";
  try {
    if (task === "contribute") {
      const controls = new Controls();
      const obey = ({ command, intensity, threads }: Order): void =>
        controls.order(command, intensity, threads);
      if (order) obey(order);
      self.onmessage = ({ data }: MessageEvent<Order>): void => obey(data);
      await contribute(host, controls);
    } else {
      json = await { scan, bench, probe }[task](host);
    }
  } catch (why) {
    if (why instanceof RangeError) reportFailure("bad-options", why.message);
    else reportFailure("failed", String(why));
  }
  // A lease would outlast its worker.
  await allReleased();
  report({ kind: "done", json });
}
