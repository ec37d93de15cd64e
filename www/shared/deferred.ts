export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
  reject(reason: unknown): void;
}

/** As `Promise.withResolvers`, which a page loses when zone.js replaces its `Promise`. */
export function deferred<Value>(): Deferred<Value> {
  let settlers!: Omit<Deferred<Value>, "promise">;
  const promise = new Promise<Value>((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...settlers };
}
