//! What the user last asked of the app. It is kept, so that the app goes on with what they left running, and no more.

use std::path::{Path, PathBuf};

use lendwatt_client::{read_record, write_record};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wish {
    #[default]
    Stop,
    Run,
    Pause,
    Finish,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    /// Its command. `None` before the first Start.
    pub workload: Option<String>,
    pub wish: Wish,
}

pub struct WishFile(PathBuf);

impl WishFile {
    pub fn new(data: &Path) -> Self {
        Self(data.join("app.json"))
    }

    /// In any doubt, nothing runs.
    pub fn read(&self) -> Wanted {
        let text = std::fs::read_to_string(&self.0).unwrap_or_default();
        let Wanted { workload, wish } = read_record(&text, VERSION).unwrap_or_default();
        Wanted { workload, wish: if wish == Wish::Finish { Wish::Stop } else { wish } }
    }

    pub fn write(&self, wanted: &Wanted) {
        if let Err(why) = lendwatt_settings::private_file::write(&self.0, &write_record(wanted, VERSION)) {
            tracing::warn!("{} cannot be written, so the next start will be idle: {why}.", self.0.display());
            let _ = std::fs::remove_file(&self.0);
        }
    }
}
