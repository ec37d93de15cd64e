//! Linux: X11, the desktops' services on D-Bus, and the kernel's files.

mod bus;
mod drm;
mod power;
mod processes;
mod screen_saver;
mod sleep_lock;
mod x11;

use std::path::Path;

use lendwatt_devices::sensors::{CardSensors, is_asleep};

use crate::gpus::{Gpu, Shares};
use crate::machine::FullScreen;
use drm::DrmClients;
pub use power::is_on_battery;
pub use processes::{process, program_sensor};
pub use screen_saver::screen_kept_on_sensor;
pub use sleep_lock::SleepLock;

/// Under Wayland it sees the programs that run through XWayland, as most games do.
pub fn full_screen_sensor() -> impl FnMut() -> Option<Option<FullScreen>> {
    let mut display = x11::Display::default();
    move || display.ask(x11::Session::full_screen)
}

/// NVIDIA's own driver tells through its library, and the others through the kernel.
pub struct GpuMeter {
    buses: Vec<String>,
    sensors: CardSensors,
    drm: DrmClients,
}

impl GpuMeter {
    pub fn new(gpus: &[Gpu]) -> Self {
        let buses = gpus.iter().filter_map(|gpu| Some(gpu.bus.as_ref()?.to_lowercase())).collect();
        Self { buses, sensors: CardSensors::default(), drm: DrmClients::new(Path::new(processes::PROC)) }
    }

    pub fn shares(&mut self) -> Option<Shares> {
        let mut readings = Vec::new();
        let mut drm_buses = Vec::new();
        for bus in &self.buses {
            if is_asleep(bus) {
                readings.push(Vec::new());
            } else if drm::reports_usage(bus) {
                drm_buses.push(bus.as_str());
            } else {
                readings.extend(self.sensors.process_loads(bus));
            }
        }
        if !drm_buses.is_empty() {
            readings.push(self.drm.loads(&drm_buses, std::time::Instant::now()));
        }
        let mut shares = Shares::new();
        for &(id, percent) in readings.iter().flatten() {
            let share = shares.entry(id).or_default();
            *share = percent.max(*share);
        }
        (!readings.is_empty()).then_some(shares)
    }
}
