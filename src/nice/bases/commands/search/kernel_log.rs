//! Remembers which kernels each device has run, and when, so that a piece can name those that searched it.

use std::time::Duration;

use jiff::Timestamp;
use lendwatt_devices::cpu;
use lendwatt_engine::{DeviceInUse, DeviceRate, DeviceTag, Engine, Identity, Work};

use crate::file::Searcher;

pub struct KernelLog {
    this_run: Searcher,
    sightings: Vec<Sighting>,
}

struct Sighting {
    device: DeviceTag,
    backend: &'static str,
    kernel: &'static str,
    last: Duration,
}

impl KernelLog {
    /// A kernel's shortest turn on a device is twice this.
    pub const INTERVAL: Duration = Duration::from_millis(200);

    pub fn begin() -> Self {
        Self { this_run: Searcher::here(Timestamp::now()), sightings: Vec::new() }
    }

    /// With no device.
    pub fn this_run(&self) -> &Searcher {
        &self.this_run
    }

    /// Gives the time by the engine's clock.
    pub fn look<W: Work>(&mut self, engine: &Engine<W>) -> Duration {
        let now = engine.clock.now();
        for DeviceRate { device, threads, .. } in engine.read(|state| state.devices.devices(now)) {
            let DeviceInUse { identity, kernel } = device;
            let backend = identity.backend;
            // Threads are listed together, under another name than the one that marks their work.
            let device =
                DeviceTag::of(&if threads > 0 { Identity::new(backend, cpu::LABEL) } else { identity });
            self.sightings.retain(|seen| seen.device != device || seen.kernel != kernel);
            self.sightings.push(Sighting { device, backend, kernel, last: now });
        }
        now
    }

    /// For a device that has worked on a piece since then.
    pub fn searcher(&self, device: &DeviceTag, since: Duration) -> Searcher {
        let seen =
            Vec::from_iter(self.sightings.iter().filter(|it| it.device == *device && it.last >= since));
        let kernels = Vec::from_iter(seen.iter().map(|it| it.kernel));
        Searcher {
            device: Some(device.to_string()),
            backend: seen.last().map(|it| it.backend.into()),
            kernel: (!kernels.is_empty()).then(|| kernels.join("+")),
            ..self.this_run.clone()
        }
    }
}
