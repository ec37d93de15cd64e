// Generated from the Rust source by tests/native/typescript.rs.

export const KEY_PREFIXES = {"detailed":"outbox-nice-detailed-","niceonly":"outbox-nice-only-"} as const;
export const LONG_FIELD_SECONDS = 300.0 as const;
export const MODES = ["detailed","niceonly"] as const;
export const PUBLIC_SERVER = "https://api.nicenumbers.net" as const;
