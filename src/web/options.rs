//! The options that `www/package/options.ts` has checked and filled in. Numbers that people may have
//! typed come as text, to be read in the same way as on the command line.

use lendwatt::input::whole_number;
use lendwatt::nice;
use lendwatt::quantus::wire::Terms;
use lendwatt::quantus::{self, Nonce};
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

/// What every task's options have. The same JSON is then read again for the rest.
#[derive(Deserialize)]
pub struct Task {
    pub workload: String,
    pub device: DeviceOptions,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contribution {
    pub root: String,
    pub username: String,
    pub is_pool: bool,
    pub terms: Option<Terms>,
}

#[derive(Deserialize)]
pub struct NiceScan {
    base: String,
    start: String,
    size: String,
}

impl NiceScan {
    pub fn span(&self) -> Result<nice::Span, String> {
        let (start, size) =
            (named("start", whole_number(&self.start))?, named("size", whole_number(&self.size))?);
        nice::Span::new(self.base.parse()?, start, size)
    }
}

#[derive(Deserialize)]
pub struct QuantusScan {
    header: String,
    nonce: String,
    count: String,
    difficulty: String,
}

impl QuantusScan {
    pub fn span(&self) -> Result<quantus::Span, String> {
        quantus::Span::for_scan(
            named("header", self.header.parse())?,
            named("difficulty", self.difficulty.parse())?,
            named("nonce", Nonce::from_number(&self.nonce))?,
            named("count", whole_number(&self.count))?,
        )
    }
}

#[derive(Deserialize)]
pub struct Bench {
    pub seconds: String,
    base: Option<String>,
    start: Option<String>,
}

impl Bench {
    pub fn nice_span(&self) -> Result<nice::Span, String> {
        let start = named("start", self.start.as_deref().map(whole_number).transpose())?;
        nice::Span::for_bench(self.base.as_deref().map(str::parse).transpose()?, start)
    }
}

fn named<T>(option: &str, value: Result<T, String>) -> Result<T, String> {
    value.map_err(|why| format!("{option}: {why}"))
}
