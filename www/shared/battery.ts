export interface Battery extends EventTarget {
  charging: boolean;
}

/** Undefined where the browser does not tell, or a permissions policy forbids asking. */
export async function findBattery(): Promise<Battery | undefined> {
  return (navigator as { getBattery?(): Promise<Battery> }).getBattery?.().catch(() => undefined);
}
