//! The options that `www/package/options.ts` has checked and filled in. Numbers that people may have
//! typed come as text, to be read in the same way as on the command line.

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Auto,
    WebGpu,
    Cpu,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceOptions {
    pub backend: Backend,
    pub threads: Option<usize>,
    pub allow_software: bool,
}

#[derive(Deserialize)]
pub struct ContributorOptions {
    pub server: String,
    pub username: String,
    pub device: DeviceOptions,
}

#[derive(Deserialize)]
pub struct ScanOptions {
    pub base: String,
    pub start: String,
    pub size: String,
    pub device: DeviceOptions,
}

#[derive(Deserialize)]
pub struct BenchOptions {
    pub seconds: String,
    pub base: Option<String>,
    pub start: Option<String>,
    pub device: DeviceOptions,
}
