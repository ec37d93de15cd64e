//! A card's sensors: NVIDIA's through NVML, and AMD's from Linux's hwmon.

use std::fs;
use std::path::Path;

use lendwatt_engine::SensorReadings;

/// By its PCI address.
pub fn of_card(bus: &str) -> Option<SensorReadings> {
    #[cfg(feature = "cuda")]
    if let Some(readings) = super::cuda::vitals(bus) {
        return Some(readings);
    }
    from_hwmon(&Path::new("/sys/bus/pci/devices").join(bus.to_lowercase()))
}

pub fn from_hwmon(card: &Path) -> Option<SensorReadings> {
    let folder = fs::read_dir(card.join("hwmon")).ok()?.next()?.ok()?.path();
    let read = |name: &str, unit: f64| {
        let value: f64 = fs::read_to_string(folder.join(name)).ok()?.trim().parse().ok()?;
        Some((value / unit).round() as u32)
    };
    Some(SensorReadings {
        // Each generation of cards has one of the two.
        watts: read("power1_average", 1e6).or_else(|| read("power1_input", 1e6)),
        megahertz: read("freq1_input", 1e6),
        celsius: read("temp1_input", 1e3),
        fan: read("pwm1", 2.55),
    })
}
