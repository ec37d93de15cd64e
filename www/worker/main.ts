/** The script of every worker. Its first message makes it either the engine or one of the CPU workers. */

import { bench, Controls, contribute, initSync, scan, searchOnCpu } from "lendwatt-wasm";
import { Host } from "./host";
import type { Assignment, Command, CpuRequest, Task } from "./protocol";

self.onmessage = ({ data: assignment }: MessageEvent<Assignment>): void => {
  initSync({ module: assignment.module });
  if (assignment.task === "cpu") {
    self.onmessage = ({ data }: MessageEvent<CpuRequest>): void =>
      self.postMessage(searchOnCpu(data.workload, data.work));
  } else {
    void run(assignment.task, new Host(assignment.module), assignment.options);
  }
};

async function run(task: Task, host: Host, options: string): Promise<void> {
  let value = "null";
  try {
    if (task === "contribute") {
      const controls = new Controls();
      self.onmessage = ({ data }: MessageEvent<Command>): void => controls.send(JSON.stringify(data));
      await contribute(host, options, controls);
    } else {
      value = await { scan, bench }[task](host, options);
    }
  } catch (why) {
    host.emit("failure", JSON.stringify(String(why)));
  }
  host.emit("done", value);
}
