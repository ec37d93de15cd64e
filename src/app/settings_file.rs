//! Follows `settings.toml`, which the page writes and people edit.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lendwatt_settings::{Problem, Schema, Settings, SettingsError};

const LOST: &str =
    "it has been deleted or emptied. Put it back, or press Stop to begin again with no settings";

#[derive(Clone)]
pub struct SettingsPlace {
    pub path: PathBuf,
    pub schema: Schema,
    /// Shared by its clones.
    is_needed: Arc<AtomicBool>,
}

impl SettingsPlace {
    pub fn new(path: PathBuf, schema: Schema) -> Self {
        Self { path, schema, is_needed: Arc::default() }
    }

    pub fn read(&self) -> Result<Settings, SettingsError> {
        Settings::parse(&self.path, self.read_text()?, &self.schema)
    }

    /// While a run needs the file, its loss is an error. The defaults would send the work elsewhere, for no one's credit.
    pub fn set_needed(&self, is_needed: bool) {
        self.is_needed.store(is_needed, Ordering::Relaxed);
    }

    pub fn is_lost(&self) -> bool {
        Settings::read_text(&self.path).is_ok_and(|text| self.is_loss(&text))
    }

    fn read_text(&self) -> Result<String, SettingsError> {
        let text = Settings::read_text(&self.path)?;
        if self.is_loss(&text) {
            return Err(SettingsError::Unreadable(self.path.clone(), io::Error::other(LOST)));
        }
        Ok(text)
    }

    fn is_loss(&self, text: &str) -> bool {
        text.trim().is_empty() && self.is_needed.load(Ordering::Relaxed)
    }
}

type Reading = Result<String, Problem>;

pub struct SettingsFile {
    pub place: SettingsPlace,
    taken: Option<Reading>,
    last_seen: Option<Reading>,
    /// The last that had no error.
    pub latest: Option<Settings>,
    /// Why the file, as it is now, is not the latest.
    pub problem: Option<Problem>,
    /// Counts its changes.
    pub revision: u32,
}

impl SettingsFile {
    pub fn open(place: SettingsPlace) -> Self {
        let mut file = Self { place, taken: None, last_seen: None, latest: None, problem: None, revision: 0 };
        file.read_now();
        file
    }

    /// Returns whether it has changed. An editor may empty a file before it fills it, so a change must be seen twice.
    ///
    /// Reading a file this small costs next to nothing, and works for links, network folders and every way of saving.
    pub fn poll(&mut self) -> bool {
        let reading = self.read();
        let is_steady = self.last_seen.replace(reading.clone()).as_ref() == Some(&reading);
        is_steady && self.take(reading)
    }

    /// Returns whether it has changed.
    pub fn read_now(&mut self) -> bool {
        self.take(self.read())
    }

    fn read(&self) -> Reading {
        self.place.read_text().map_err(|why| why.problem())
    }

    fn take(&mut self, reading: Reading) -> bool {
        if self.taken.as_ref() == Some(&reading) {
            return false;
        }
        self.taken = Some(reading.clone());
        self.revision += 1;
        let SettingsPlace { path, schema, .. } = &self.place;
        match reading.and_then(|text| Settings::parse(path, text, schema).map_err(|why| why.problem())) {
            Ok(settings) => {
                self.latest = Some(settings);
                self.problem = None;
            }
            Err(problem) => self.problem = Some(problem),
        }
        true
    }
}
