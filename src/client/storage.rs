//! The platform's store, used so that its failure or silence is a warning and never holds up the work.

use crate::{StoreError, for_display};
use lendwatt_engine::{Engine, Work};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Lock, Store};
use lendwatt_engine::Clock;
use lendwatt_engine::Notices;
use lendwatt_engine::within;

pub(super) const TIMEOUT_SECONDS: u32 = 5;

/// Each call gives `None` if storage has failed, once the user has been told.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    pub(super) store: &'a dyn Store,
    pub(super) clock: &'a dyn Clock,
    pub(super) notices: &'a Notices,
}

impl<'a> Storage<'a> {
    pub fn new<W: Work>(engine: &'a Engine<W>, store: &'a dyn Store) -> Self {
        Self { store, clock: &*engine.clock, notices: &engine.notices }
    }

    pub async fn keys(&self, prefix: &str) -> Option<Vec<String>> {
        self.attempt(self.store.keys(prefix)).await
    }

    pub async fn read(&self, key: &str) -> Option<Option<String>> {
        self.attempt(self.store.read(key)).await
    }

    pub async fn write(&self, key: &str, value: &str) -> Option<()> {
        self.attempt(self.store.write(key, value)).await
    }

    pub async fn try_lock(&self, name: &str) -> Option<Option<Lock>> {
        self.attempt(self.store.try_lock(name)).await
    }

    async fn attempt<T>(&self, call: impl Future<Output = Result<T, StoreError>>) -> Option<T> {
        let result = within(self.clock, TIMEOUT_SECONDS, call).await;
        result.unwrap_or(Err(StoreError::Silent)).map_err(|why| self.warn(&why)).ok()
    }

    pub(super) fn warn(&self, why: &StoreError) {
        let why = for_display(&why.to_string());
        let notice = format!(
            "Storage is not working: {why}. Work goes on, but what is unsent may be lost if this ends."
        );
        self.notices.add_once("storage", notice);
    }

    pub(super) fn leave_alone(&self, key: &str, why: Unreadable) {
        self.notices.add(format!("The stored record {key} {why}, so it is left alone."));
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("is damaged")]
    Damaged,
    #[error("is from a newer Lendwatt")]
    Newer,
}

/// Of a store's records. Version 2 only adds keys, but a program that passed over them would lose the history, and
/// resume a nice-only field at the wrong numbers.
pub const RECORD_VERSION: u32 = 2;

/// Reads a JSON object whose `version` is the one given, or an earlier one.
pub fn read_record<T: DeserializeOwned>(json: &str, version: u32) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match serde_json::from_str::<Versioned>(json).map(|record| record.version) {
        Ok(found) if (1..=version).contains(&found) => {
            serde_json::from_str(json).map_err(|_| Unreadable::Damaged)
        }
        Ok(found) if found > version => Err(Unreadable::Newer),
        _ => Err(Unreadable::Damaged),
    }
}

pub fn write_record<T: Serialize>(content: &T, version: u32) -> String {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        version: u32,
        #[serde(flatten)]
        content: &'a T,
    }
    to_json(&Versioned { version, content })
}

pub(super) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("records have no maps with keys that JSON lacks")
}
