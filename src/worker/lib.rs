//! The wasm that `www/worker` calls, and the list of its workloads. Each has a `web` module of the same shape.

use lendwatt_browser::{Controls, Failure, Host, Task, probe, report_panics};
use wasm_bindgen::prelude::*;

macro_rules! workloads {
    ($($(#[$condition:meta])* $name:literal: $workload:ident),* $(,)?) => {
        async fn run(host: &Host, controls: &Controls) -> Result<JsValue, Failure> {
            match host.workload.as_str() {
                _ if host.task == Task::Probe => probe::run(host).await,
                $($(#[$condition])* $name => $workload::web::run(host, controls).await,)*
                other => Err(Failure::BadOptions(format!("there is no workload named {other}"))),
            }
        }

        /// A CPU worker's whole job.
        #[wasm_bindgen(js_name = searchOnCpu)]
        pub fn search_on_cpu(name: &str, work: &JsValue) -> Result<JsValue, JsValue> {
            $($(#[$condition])*
            if let Some(findings) = $workload::web::search_on_cpu(name, work) {
                return findings;
            })*
            Err(name.into())
        }
    };
}

workloads! {
    "nice": lendwatt_nice,
    #[cfg(feature = "quantus")]
    "quantus": lendwatt_quantus,
}

#[wasm_bindgen(start)]
fn start() {
    report_panics();
}

/// Gives the task's value, or null once its failure has been reported.
#[wasm_bindgen]
pub async fn work(host: JsValue, controls: &Controls) -> JsValue {
    let outcome = match serde_wasm_bindgen::from_value(host) {
        Ok(host) => run(&host, controls).await,
        Err(why) => Err(Failure::bad_options(why)),
    };
    outcome.inspect_err(Failure::report).unwrap_or(JsValue::NULL)
}
