//! The device probe, on the browser's adapter.

use std::ops::RangeInclusive;

use lendwatt::backend::probe::{Settings, of_gpu};
use lendwatt::input::whole_number;

use crate::devices::open_gpu;
use crate::host::Host;
use crate::platform::BrowserClock;
use crate::task::Failure;
use crate::to_json;

pub async fn run(host: &Host) -> Result<String, Failure> {
    let usual = Settings::default();
    let settings = Settings {
        lanes: setting(host, "lanes", Settings::LANES)?.unwrap_or(usual.lanes),
        steps: setting(host, "steps", Settings::STEPS)?.unwrap_or(usual.steps),
        reps: setting(host, "reps", Settings::REPS)?.unwrap_or(usual.reps),
    };
    let gpu = open_gpu(host.clone()).await;
    let gpu = gpu.map_err(|why| Failure::Failed(format!("WebGPU is not used: {why}.")))?;
    Ok(to_json(&of_gpu(&gpu, settings, &BrowserClock).await.map_err(Failure::Failed)?))
}

fn setting(host: &Host, name: &str, allowed: RangeInclusive<u32>) -> Result<Option<u32>, Failure> {
    host.optional(name, |text| match whole_number(text)? {
        value if allowed.contains(&value) => Ok(value),
        value => Err(format!("{value} is not from {} to {}", allowed.start(), allowed.end())),
    })
}
