//! What needs no server: scanning, measuring and checking, for any workload.

mod compare;
pub mod devices;
pub mod measure;
pub mod parity;
mod paths;
#[cfg(feature = "wgpu")]
pub mod probe;
mod selftest;
pub mod trials;

use std::rc::Rc;

use anyhow::Result;
use lendwatt_devices::{Backend, Choice, NativeWork};
use lendwatt_engine::{Engine, SystemClock, Work};
use lendwatt_settings::Shared;

/// Work that `bench` searches over and over.
pub struct Measurable<W> {
    pub work: W,
    /// Of its rate, such as `hashes a second`.
    pub unit: String,
    /// Work that the reference can repeat, yet larger than the known-answer cases: several workgroups, with finds
    /// to list. The first is of this work's own kind, and between them they reach every kernel.
    pub parity_cases: fn(&W) -> Result<Vec<W>>,
}

/// What ended a scan's search. Each workload's report includes it.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Searcher {
    pub version: &'static str,
    pub backend: &'static str,
    /// `None` if there was nothing to search, as in a field that is ruled out at once.
    pub kernel: Option<&'static str>,
}

pub async fn scan<W: NativeWork>(work: W, shared: &Shared) -> Result<(Searcher, W::Findings)> {
    let search = async |engine: &Engine<W>| {
        let is_empty = work.size() == 0;
        let findings = engine.add(work).findings().await.unwrap_or_default();
        let backend = engine.opened_device().await.backend;
        let device = engine.read(|state| state.devices.device()).filter(|_| !is_empty);
        let kernel = device.map(|device| device.kernel);
        (Searcher { version: env!("CARGO_PKG_VERSION"), backend, kernel }, findings)
    };
    let engine = new_engine();
    Ok(engine.drive(alone(shared.choice()).groups(), search(&engine)).await?)
}

/// A result that names a GPU back end is that one's alone, so no thread helps it.
fn alone(choice: Choice) -> Choice {
    let names_gpu_backend = choice.backend != Backend::Auto && choice.wants_gpus();
    Choice { threads: choice.threads.filter(|_| !names_gpu_backend), ..choice }
}

pub fn new_engine<W: Work>() -> Engine<W> {
    Engine::new(Rc::new(SystemClock::default()), fastrand::u64(..))
}
