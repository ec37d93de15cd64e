// Generated from the Rust source by tests/native/typescript.rs.

export const BACKENDS = ["auto","webgpu","cpu"] as const;
export const DAYS_KEPT = 90 as const;
export const INTENSITY = {"least":1,"most":100} as const;
export const MAX_NAME_CHARS = 64 as const;
export const NO_SERVER_NAMED = "no server is named, and this site is not a Lendwatt server. Its owner must set the server attribute or option to the address of one" as const;
export const RECORD_VERSION = 2 as const;
export const THREADS = {"least":1,"most":256} as const;
export const UNREACHABLE = "the server could not be reached. Check the connection and the address, and that the server is running" as const;
