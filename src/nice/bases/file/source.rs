//! Who searched a piece.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

/// One device in one run, or one member of a server.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Searcher {
    /// Such as `lendwatt-0.3.0`.
    pub release: String,
    /// When the run began. It tells a second search from a copy of the first.
    #[serde(with = "As::<DisplayFromStr>")]
    pub since: Timestamp,
    /// The machine's name, or the member's.
    pub host: String,
    /// This and the next two are absent where a server was not told them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub backend: Option<String>,
    /// Joined by `+` if the device tried several on the piece.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
}

/// All that had a hand in a piece.
pub type Source = Arc<[Searcher]>;

impl Searcher {
    pub const RELEASE: &str = concat!("lendwatt-", env!("CARGO_PKG_VERSION"));

    /// This process itself, for what needs no device.
    pub fn here(since: Timestamp) -> Self {
        Self {
            release: Self::RELEASE.into(),
            since,
            host: this_host(),
            device: None,
            backend: None,
            kernel: None,
        }
    }

    pub fn is_cpu(&self) -> bool {
        matches!(self.backend.as_deref(), Some("cpu" | "reference"))
    }
}

pub fn this_host() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}
