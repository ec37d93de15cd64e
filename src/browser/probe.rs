//! The device probe, on the browser's adapter.

use std::ops::RangeInclusive;

use lendwatt_devices::probe::{Settings, of_gpu};
use lendwatt_input::whole_number_within;

use crate::devices::open_gpu;
use crate::{Failure, Host, to_js};
use lendwatt_engine::SystemClock;
use wasm_bindgen::JsValue;

pub async fn run(host: &Host) -> Result<JsValue, Failure> {
    let setting =
        |name, limits: RangeInclusive<u32>| host.optional(name, |text| whole_number_within(text, limits));
    let usual = Settings::default();
    let settings = Settings {
        lanes: setting("lanes", Settings::LANES)?.unwrap_or(usual.lanes),
        steps: setting("steps", Settings::STEPS)?.unwrap_or(usual.steps),
        reps: setting("reps", Settings::REPS)?.unwrap_or(usual.reps),
    };
    let gpu = open_gpu(host.clone()).await;
    let gpu = gpu.map_err(|why| Failure::Failed(format!("WebGPU is not used: {why}.")))?;
    Ok(to_js(&of_gpu(&gpu, settings, &SystemClock::default()).await.map_err(Failure::failed)?))
}
