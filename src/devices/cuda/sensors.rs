//! An NVIDIA card's power, clock, temperature and fan, from the driver's management library.

use std::sync::LazyLock;

use nvml_wrapper::Nvml;
use nvml_wrapper::enum_wrappers::device::{Clock, TemperatureSensor};

use lendwatt_engine::SensorReadings;

static NVML: LazyLock<Option<Nvml>> = LazyLock::new(|| Nvml::init().ok());

pub fn vitals(bus: &str) -> Option<SensorReadings> {
    let card = NVML.as_ref()?.device_by_pci_bus_id(bus).ok()?;
    Some(SensorReadings {
        watts: card.power_usage().ok().map(|milliwatts| milliwatts / 1000),
        megahertz: card.clock_info(Clock::SM).ok(),
        celsius: card.temperature(TemperatureSensor::Gpu).ok(),
        fan: card.fan_speed(0).ok(),
    })
}
