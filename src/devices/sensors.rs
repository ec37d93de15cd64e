//! A card's sensors: NVIDIA's through NVML, and AMD's from Linux's hwmon. A card is named by its PCI address.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lendwatt_engine::SensorReadings;

/// For a process that works on the cards, and so holds their driver anyway.
pub fn of_card(bus: &str) -> Option<SensorReadings> {
    static SENSORS: LazyLock<CardSensors> = LazyLock::new(CardSensors::default);
    SENSORS.readings(bus)
}

/// Dropping it lets go of any driver that it has loaded.
#[derive(Default)]
pub struct CardSensors {
    #[cfg(feature = "cuda")]
    nvidia: super::cuda::NvidiaSensors,
}

impl CardSensors {
    pub fn readings(&self, bus: &str) -> Option<SensorReadings> {
        #[cfg(feature = "cuda")]
        if let Some(readings) = self.nvidia.vitals(bus) {
            return Some(readings);
        }
        from_hwmon(&folder_of(bus))
    }

    /// The id of each process that has used an NVIDIA card in the last second, and its percent of the time.
    pub fn process_loads(
        &self,
        #[cfg_attr(not(feature = "cuda"), expect(unused_variables, reason = "no card can tell"))] bus: &str,
    ) -> Option<Vec<(u32, u32)>> {
        cfg_select! {
            feature = "cuda" => self.nvidia.process_loads(bus),
            _ => None,
        }
    }
}

/// Linux has powered it down, since nothing uses it.
pub fn is_asleep(bus: &str) -> bool {
    fs::read_to_string(folder_of(bus).join("power/runtime_status")).is_ok_and(|it| it.trim() == "suspended")
}

fn folder_of(bus: &str) -> PathBuf {
    Path::new("/sys/bus/pci/devices").join(bus.to_lowercase())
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
