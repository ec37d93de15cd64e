//! An NVIDIA card's power, clock, temperature, fan and users, from the driver's management library.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::{Device, Nvml};

use lendwatt_engine::SensorReadings;

/// Some cards take only one sample a second.
const LOAD_PERIOD: Duration = Duration::from_millis(1100);

/// The library is loaded at the first question, and let go with this.
#[derive(Default)]
pub struct NvidiaSensors(OnceLock<Option<Nvml>>);

impl NvidiaSensors {
    pub fn vitals(&self, bus: &str) -> Option<SensorReadings> {
        let card = self.card(bus)?;
        Some(SensorReadings {
            watts: card.power_usage().ok().map(|milliwatts| milliwatts / 1000),
            megahertz: card.clock_info(Clock::SM).ok(),
            celsius: card.temperature(TemperatureSensor::Gpu).ok(),
            fan: card.fan_speed(0).ok(),
        })
    }

    pub fn process_loads(&self, bus: &str) -> Option<Vec<(u32, u32)>> {
        let since = SystemTime::UNIX_EPOCH.elapsed().ok()?.saturating_sub(LOAD_PERIOD);
        let samples = match self.card(bus)?.process_utilization_stats(since.as_micros() as u64) {
            // No process has used the card in that time.
            Err(NvmlError::NotFound) => Vec::new(),
            samples => samples.ok()?,
        };
        let mut by_process: HashMap<u32, Vec<u32>> = HashMap::new();
        for sample in samples.iter().filter(|sample| sample.sm_util <= 100) {
            by_process.entry(sample.pid).or_default().push(sample.sm_util);
        }
        let mean = |percents: Vec<u32>| percents.iter().sum::<u32>() / percents.len() as u32;
        Some(by_process.into_iter().map(|(id, percents)| (id, mean(percents))).collect())
    }

    fn card(&self, bus: &str) -> Option<Device<'_>> {
        self.0.get_or_init(|| Nvml::init().ok()).as_ref()?.device_by_pci_bus_id(bus).ok()
    }
}
