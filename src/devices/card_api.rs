//! What the APIs say of a GPU, natively.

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
