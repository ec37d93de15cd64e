//! The browser's worker. `www/worker` calls these functions, and JSON text goes both ways.

mod devices;
mod host;
mod options;
mod platform;

use std::rc::Rc;

use fearless_simd::Level;
use lendwatt::backend::gpu::GpuWork;
use lendwatt::engine::{Client, Command, Engine, Event, Run, Tier, Work};
use lendwatt::input::bench_duration;
use lendwatt::{nice, quantus};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use wasm_bindgen::prelude::*;

use host::Host;
use options::{Bench, Contribution, NiceScan, QuantusScan, Task};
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
    let (task, Contribution { root, username, is_pool, terms }): (Task, _) =
        (from_json(options)?, from_json(options)?);
    let (client, commands) = (Client { http: Rc::new(Fetch), root }, controls.0.subscribe());
    if task.workload == quantus::Span::NAME {
        let (engine, tiers) = prepare(&host, &task)?;
        let destination = if is_pool {
            quantus::Destination::Pool(client)
        } else {
            quantus::Destination::Relay(client, terms)
        };
        let (run, emit) = (Run::new(&engine, commands), |event| emit(&host, event));
        quantus::Session::new(&run, &emit).mine(destination, tiers).await;
    } else {
        let (engine, tiers) = prepare(&host, &task)?;
        let client_version = format!("lendwatt-{}-wasm", env!("CARGO_PKG_VERSION"));
        let (run, emit) = (Run::new(&engine, commands), |event| emit(&host, event));
        nice::Session::new(&run, nice::Api { client, username, client_version }, &host, &emit)
            .search(tiers)
            .await;
    }
    Ok(())
}

#[wasm_bindgen]
pub async fn scan(host: Host, options: &str) -> Result<String, String> {
    let task: Task = from_json(options)?;
    if task.workload == quantus::Span::NAME {
        let (span, (engine, tiers)) = (from_json::<QuantusScan>(options)?.span()?, prepare(&host, &task)?);
        let (backend, haul) = engine.scan(tiers, span).await?;
        Ok(to_json(&quantus::ScanReport { backend, hits: span.hits(haul) }))
    } else {
        let (span, (engine, tiers)) = (from_json::<NiceScan>(options)?.span()?, prepare(&host, &task)?);
        let (backend, tally) = engine.scan(tiers, span).await?;
        Ok(to_json(&nice::ScanReport::new(backend, span.base(), &tally)))
    }
}

#[wasm_bindgen]
pub async fn bench(host: Host, options: &str) -> Result<String, String> {
    let (task, bench): (Task, Bench) = (from_json(options)?, from_json(options)?);
    let time = bench_duration(&bench.seconds)?;
    let report = if task.workload == quantus::Span::NAME {
        let (engine, tiers) = prepare(&host, &task)?;
        engine.bench(tiers, quantus::Span::for_bench(), time).await?
    } else {
        let (engine, tiers) = prepare(&host, &task)?;
        engine.bench(tiers, bench.nice_span()?, time).await?
    };
    Ok(to_json(&report))
}

/// A CPU worker's whole job.
#[wasm_bindgen(js_name = searchOnCpu)]
pub fn search_on_cpu(workload: &str, work: &str) -> Result<String, String> {
    fn search<W: Work>(work: &str) -> Result<String, String> {
        Ok(to_json(&from_json::<W>(work)?.search_with_simd(Level::new())))
    }
    match workload {
        nice::Span::NAME => search::<nice::Span>(work),
        quantus::Span::NAME => search::<quantus::Span>(work),
        _ => Err(format!("there is no workload named {workload}")),
    }
}

fn prepare<W: GpuWork>(host: &Host, task: &Task) -> Result<(Engine<W>, Vec<Tier<W>>), String> {
    let engine = Engine::new(Rc::new(BrowserClock), getrandom::u64().map_err(|error| error.to_string())?);
    let tiers = devices::tiers(host, task.device, &engine.clock);
    Ok((engine, tiers))
}

fn emit(host: &Host, event: Event<impl Serialize, impl Serialize>) {
    match event {
        Event::Status(status) => host.emit("status", &to_json(&status)),
        Event::Accepted(result) => host.emit("result", &to_json(&result)),
        Event::Failed(why) => host.emit("failure", &to_json(&why)),
    }
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have no maps with keys that JSON lacks")
}
