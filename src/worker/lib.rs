//! The browser's worker. `www/worker` calls these functions, and gets JSON text back.

mod controls;
mod devices;
mod host;
mod nice;
mod platform;
mod probe;
#[cfg(feature = "quantus")]
mod quantus;
mod store;
mod task;

use lendwatt_engine::Work;
use lendwatt_nice::{Span, only};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use controls::Controls;
use host::Host;
use task::Failure;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| host::report_error(&js_sys::Error::new(&panic.to_string()))));
}

/// Contributes, scans or benchmarks, as the host says.
#[wasm_bindgen]
pub async fn work(host: Host, controls: &Controls) -> Result<String, Failure> {
    match host.workload().as_str() {
        "nice" => nice::run(&host, controls).await,
        #[cfg(feature = "quantus")]
        "quantus" => quantus::run(&host, controls).await,
        other => Err(Failure::BadOptions(no_such_workload(other))),
    }
}

#[wasm_bindgen]
pub async fn probe(host: Host) -> Result<String, Failure> {
    probe::run(&host).await
}

/// A CPU worker's whole job.
#[wasm_bindgen(js_name = searchOnCpu)]
pub fn search_on_cpu(workload: &str, work: &str) -> Result<String, String> {
    match workload {
        Span::NAME => devices::search_here::<Span>(work),
        only::Field::NAME => devices::search_here::<only::Field>(work),
        #[cfg(feature = "quantus")]
        lendwatt_quantus::Span::NAME => devices::search_here::<lendwatt_quantus::Span>(work),
        other => Err(no_such_workload(other)),
    }
}

fn no_such_workload(name: &str) -> String {
    format!("there is no workload named {name}")
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have no maps with keys that JSON lacks")
}
