export interface Adapter {
  name: string;
  isSoftware: boolean;
  features: string[];
  /** Those that bear on compute shaders. */
  limits: Record<string, number>;
}

const COMPUTE_LIMITS = [
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupStorageSize",
  "maxComputeWorkgroupsPerDimension",
  "maxStorageBufferBindingSize",
] as const;

/** Asks afresh each time, since an adapter does not survive the loss of its device. */
export async function describeAdapter(): Promise<Adapter> {
  if (!navigator.gpu) {
    throw new Error(isSecureContext ? "this browser does not have it" : "it needs HTTPS or localhost");
  }
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("the browser offers no adapter");
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
  return {
    name: description || `${vendor} ${architecture}`.trim() || "the GPU",
    isSoftware: isFallbackAdapter || architecture === "swiftshader",
    features: [...adapter.features].sort(),
    limits: Object.fromEntries(COMPUTE_LIMITS.map((name) => [name, adapter.limits[name]])),
  };
}
