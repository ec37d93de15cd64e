/** The script of every worker. Its first message makes it either the engine or one of the CPU workers. */

import { bench, Controls, contribute, initSync, scan, searchOnCpu } from "lendwatt-wasm";
import { Host, report, reportFailure } from "./host";
import type { Assignment, CpuRequest, Order, Task } from "./protocol";

self.onmessage = ({ data: assignment }: MessageEvent<Assignment>): void => {
  initSync({ module: assignment.module });
  if (assignment.task === "cpu") {
    self.onmessage = ({ data }: MessageEvent<CpuRequest>): void =>
      self.postMessage(searchOnCpu(data.workload, data.work));
  } else {
    report({ kind: "alive" });
    setInterval(() => report({ kind: "alive" }), 1000);
    void run(assignment.task, new Host(assignment.module, assignment), assignment.order);
  }
};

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
    } else if (task === "probe") {
      throw new Error("This build has no probe.");
    } else {
      json = await { scan, bench }[task](host);
    }
  } catch (why) {
    if (why instanceof RangeError) reportFailure("bad-options", why.message);
    else reportFailure("failed", String(why));
  }
  report({ kind: "done", json });
}
