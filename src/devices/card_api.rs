//! What the APIs say of a GPU, natively.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, clap::ValueEnum)]
pub enum Backend {
    /// Every GPU, or else the CPU
    #[default]
    Auto,
    Cpu,
    Cuda,
    Metal,
    Vulkan,
    Dx12,
    /// The slow, plain code that the others are checked against
    Reference,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::Metal => "metal",
            Self::Vulkan => "vulkan",
            Self::Dx12 => "dx12",
            Self::Reference => "reference",
        }
    }
}

/// In the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CardKind {
    Discrete,
    Integrated,
    Software,
}

/// A GPU as one API sees it.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct CardApi {
    pub backend: Backend,
    /// Its place in that API's list.
    pub ordinal: usize,
    pub name: String,
    pub kind: CardKind,
    /// Its PCI address, such as `0000:01:00.0`.
    pub bus: Option<String>,
    pub driver: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct SensorReadings {
    pub watts: Option<u32>,
    pub megahertz: Option<u32>,
    pub celsius: Option<u32>,
}

impl fmt::Display for SensorReadings {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let readings = [(self.watts, "W"), (self.megahertz, "MHz"), (self.celsius, "°C")];
        let known = readings.into_iter().filter_map(|(value, unit)| Some(format!("{} {unit}", value?)));
        formatter.write_str(&Vec::from_iter(known).join(", "))
    }
}
