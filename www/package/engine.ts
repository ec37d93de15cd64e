/** Runs one task in a worker of its own. Nothing is fetched or started until then. */

import workerSource from "lendwatt-worker-source";
import type { Assignment, Command, Report, Task } from "../worker/protocol";

let compiled: Promise<WebAssembly.Module> | undefined;
/** A blob, because a page may not start a worker from another origin's script. */
let workerUrl: string | undefined;

function compileOnce(): Promise<WebAssembly.Module> {
  compiled ??= WebAssembly.compileStreaming(
    fetch(new URL("./lendwatt-worker_bg.wasm", import.meta.url)),
  ).catch((cause: Error) => {
    compiled = undefined;
    throw new Error(`Lendwatt's WebAssembly could not be loaded: ${cause.message}`, { cause });
  });
  return compiled;
}

export type Listener = (kind: Report["kind"], detail: unknown) => void;

/** The listener's last call is always `done`, and by then the worker is gone. */
export class Engine {
  private readonly worker: Promise<Worker | undefined>;

  constructor(task: Task, options: object, listener: Listener) {
    this.worker = start(task, options, listener).catch((error: Error) => {
      listener("failure", error.message);
      listener("done", null);
      return undefined;
    });
  }

  send(command: Command): void {
    void this.worker.then((worker) => worker?.postMessage(command));
  }

  /** Abandons the task. The listener hears no more. */
  abort(): void {
    void this.worker.then((worker) => worker?.terminate());
  }
}

async function start(task: Task, options: object, listener: Listener): Promise<Worker> {
  const module = await compileOnce();
  workerUrl ??= URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  const worker = new Worker(workerUrl, { name: "lendwatt" });
  const end = (value: unknown): void => {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
    listener("done", value);
  };
  worker.onmessage = ({ data: { kind, json } }: MessageEvent<Report>): void =>
    kind === "done" ? end(JSON.parse(json)) : listener(kind, JSON.parse(json));
  worker.onerror = (event: ErrorEvent): void => {
    event.preventDefault();
    listener("failure", `Lendwatt's worker failed: ${event.message ?? "it could not be started"}`);
    end(null);
  };
  worker.postMessage({ task, module, options: JSON.stringify(options) } satisfies Assignment);
  return worker;
}

/** For the tasks that give one value. */
export function runOnce<Value>(task: Task, options: object, signal?: AbortSignal): Promise<Value> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      engine.abort();
      reject(signal?.reason);
    };
    const engine = new Engine(task, options, (kind, detail) => {
      signal?.removeEventListener("abort", abort);
      if (kind === "failure") reject(new Error(detail as string));
      if (kind === "done") resolve(detail as Value);
    });
    signal?.addEventListener("abort", abort);
  });
}
