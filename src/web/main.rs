//! The browser's worker. `www/worker` calls these functions, and JSON text goes both ways.

mod devices;
mod host;
mod options;
mod platform;

use std::rc::Rc;

use fearless_simd::Level;
use lendwatt::engine::{Command, Engine, Work};
use lendwatt::input::{bench_duration, whole_number};
use lendwatt::nice::{Api, Event, ScanReport, Session, Span};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use wasm_bindgen::prelude::*;

use host::Host;
use options::{BenchOptions, ContributorOptions, ScanOptions};
use platform::{BrowserClock, Fetch};

fn main() {
    std::panic::set_hook(Box::new(|panic| host::report_error(&js_sys::Error::new(&panic.to_string()))));
}

#[wasm_bindgen]
pub struct Controls(watch::Sender<Command>);

#[wasm_bindgen]
impl Controls {
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript makes these")]
    pub fn new() -> Self {
        Self(watch::Sender::new(Command::Run))
    }

    pub fn send(&self, command: &str) -> Result<(), String> {
        self.0.send_replace(from_json(command)?);
        Ok(())
    }
}

#[wasm_bindgen]
pub async fn contribute(host: Host, options: &str, controls: &Controls) -> Result<(), String> {
    let ContributorOptions { server, username, device } = from_json(options)?;
    let engine = new_engine()?;
    let client_version = format!("lendwatt-{}-wasm", env!("CARGO_PKG_VERSION"));
    let api = Api { http: Rc::new(Fetch), root: server, username, client_version };
    let emit = |event| match event {
        Event::Status(status) => host.emit("status", &to_json(&status)),
        Event::Accepted(field) => host.emit("result", &to_json(&field)),
        Event::Failed(why) => host.emit("failure", &to_json(&why)),
    };
    let tiers = devices::tiers(&host, device, &engine.clock);
    Session::new(&engine, api, &host, controls.0.subscribe(), &emit).run(tiers).await;
    Ok(())
}

#[wasm_bindgen]
pub async fn scan(host: Host, options: &str) -> Result<String, String> {
    let ScanOptions { base, start, size, device } = from_json(options)?;
    let base = base.parse()?;
    let span = Span::new(base, whole_number(&start)?, whole_number(&size)?)?;
    let engine = new_engine()?;
    let (backend, tally) = engine.scan(devices::tiers(&host, device, &engine.clock), span).await?;
    Ok(to_json(&ScanReport::new(backend, base, &tally)))
}

#[wasm_bindgen]
pub async fn bench(host: Host, options: &str) -> Result<String, String> {
    let BenchOptions { seconds, base, start, device } = from_json(options)?;
    let base = base.as_deref().map(str::parse).transpose()?;
    let span = Span::for_bench(base, start.as_deref().map(whole_number).transpose()?)?;
    let engine = new_engine()?;
    let tiers = devices::tiers(&host, device, &engine.clock);
    Ok(to_json(&engine.bench(tiers, span, bench_duration(&seconds)?).await?))
}

/// A CPU worker's whole job.
#[wasm_bindgen(js_name = searchOnCpu)]
pub fn search_on_cpu(workload: &str, work: &str) -> Result<String, String> {
    match workload {
        Span::NAME => Ok(to_json(&from_json::<Span>(work)?.search_with_simd(Level::new()))),
        _ => Err(format!("there is no workload named {workload}")),
    }
}

fn new_engine() -> Result<Engine<Span>, String> {
    Ok(Engine::new(Rc::new(BrowserClock), getrandom::u64().map_err(|error| error.to_string())?))
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have no maps with keys that JSON lacks")
}
