//! The note that a device has failed a check. It withdraws all that the device searched before then, in any part.

use std::fs;
use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use jiff::Timestamp;
use lendwatt_engine::DeviceTag;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use super::format::{checksum, sealed, unsealed};
use super::{FileError, Searcher, Trouble, in_file};

pub const FAILURE_MAGIC: &str = "lendwatt-failure";
pub const FAILURE_PREFIX: &str = "failed-device-";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub host: String,
    pub devices: Vec<String>,
    #[serde(with = "As::<DisplayFromStr>")]
    pub time: Timestamp,
}

impl Failure {
    pub fn withdraws(&self, source: &[Searcher]) -> bool {
        let has_failed = |device: &String| {
            let device = DeviceTag::from(device.clone());
            self.devices.iter().any(|failed| DeviceTag::from(failed.clone()).covers(&device))
        };
        source.iter().any(|searcher| {
            searcher.host == self.host
                && searcher.since <= self.time
                && searcher.device.as_ref().is_some_and(has_failed)
        })
    }

    pub fn read(path: &Path) -> Result<Self, FileError> {
        let bytes = fs::read(path).map_err(in_file(path))?;
        let line = String::from_utf8_lossy(&bytes);
        let text = unsealed(0, &line).ok_or(Trouble::Damaged).map_err(in_file(path))?;
        let json = text.strip_prefix(&format!("{FAILURE_MAGIC} {VERSION} "));
        json.and_then(|json| serde_json::from_str(json).ok()).ok_or(Trouble::Newer).map_err(in_file(path))
    }

    pub fn all_in(folder: &Path) -> Result<Vec<Self>, FileError> {
        let mut failures = Vec::new();
        for entry in fs::read_dir(folder).map_err(in_file(folder))? {
            let entry = entry.map_err(in_file(folder))?;
            if entry.file_name().to_string_lossy().starts_with(FAILURE_PREFIX) {
                failures.push(Self::read(&entry.path())?);
            }
        }
        Ok(failures)
    }

    /// A device that fails in every run has one note, with the latest time.
    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        let name = checksum(0, &format!("{} {:?}", self.host, self.devices));
        let path = folder.join(format!("{FAILURE_PREFIX}{name:08x}.txt"));
        let json = serde_json::to_string(self).expect("it is plain text");
        let write = || {
            let mut file = AtomicWriteFile::open(&path)?;
            file.write_all(sealed(0, &format!("{FAILURE_MAGIC} {VERSION} {json}")).as_bytes())?;
            file.commit()
        };
        write().map_err(in_file(&path))
    }
}
