//! The files that list the runs of a data folder. A run holds a lock beside its file, which shows that it is alive.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use lendwatt_client::{read_record, write_record};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Listing {
    pub port: u16,
    pub key: String,
    pub process: u32,
    /// 0.2.0 leaves it out.
    pub program: Option<Program>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub version: String,
    pub path: String,
}

impl Program {
    pub fn this() -> Self {
        let path = std::env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
        Self { version: crate::VERSION.into(), path: path.to_string_lossy().into() }
    }
}

impl Listing {
    pub fn root(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// `None` unless the run of this name is alive. What a killed one has left is cleared away.
    pub fn of(data: &Path, name: &str) -> Option<Self> {
        let file = file_of(data, name);
        let text = fs::read_to_string(&file).ok()?;
        let lock = File::open(file.with_extension("lock")).ok()?;
        if lock.try_lock_shared().is_ok() {
            clear(&file);
            return None;
        }
        read_record(&text, VERSION).ok()
    }

    /// Each with its name.
    pub fn all(data: &Path) -> Vec<(String, Self)> {
        let entries = fs::read_dir(data.join("runs")).into_iter().flatten().flatten();
        let mut names = Vec::from_iter(
            entries.filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".json")?.to_owned())),
        );
        names.sort();
        names.into_iter().filter_map(|name| Self::of(data, &name).map(|listing| (name, listing))).collect()
    }
}

pub struct RunFile {
    file: PathBuf,
    _lock: File,
}

impl RunFile {
    /// The name of the one app that a folder can have. Every other run has a name of its own.
    pub const APP: &str = "app";

    /// `None` if the name is taken.
    pub fn reserve(data: &Path, name: &str) -> io::Result<Option<Self>> {
        let file = file_of(data, name);
        fs::create_dir_all(data.join("runs"))?;
        let lock =
            File::options().write(true).create(true).truncate(false).open(file.with_extension("lock"))?;
        match lock.try_lock() {
            Ok(()) => {
                // A killed run's listing must not pass for this one's.
                let _ = fs::remove_file(&file);
                Ok(Some(Self { file, _lock: lock }))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn publish(&self, listing: &Listing) -> io::Result<()> {
        lendwatt_settings::private_file::write(&self.file, &write_record(listing, VERSION))
    }
}

impl Drop for RunFile {
    fn drop(&mut self) {
        clear(&self.file);
    }
}

fn file_of(data: &Path, name: &str) -> PathBuf {
    data.join("runs").join(format!("{name}.json"))
}

/// The app's lock stays: were it removed, two processes could each lock a file of that name.
fn clear(file: &Path) {
    let _ = fs::remove_file(file);
    if file.file_stem().is_some_and(|name| name != RunFile::APP) {
        let _ = fs::remove_file(file.with_extension("lock"));
    }
}
