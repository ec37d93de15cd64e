//! The coordinator's fields, claims and results, in SQLite. It gathers the facts for the rules, and carries out
//! what they decide.

mod bans;
mod checks;
mod chores;
mod claims;
mod export;
mod fields;
mod files;
mod journal;
mod leaders;
mod locks;
mod members;
mod news;
mod penalties;
mod progress;
mod restore;
mod results;
#[cfg(test)]
mod simulation;
mod spots;
#[cfg(test)]
mod tests;
mod upgrade;
mod verdicts;

use std::fs::File;

use anyhow::Result;
use lendwatt_nice::Base;
use lendwatt_nice::midout::Layout;
use lendwatt_nice::wire::DATABASE_FILE;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rules::Policy;
use super::stored_field::{FieldMode, StoredField};
use crate::Options;
pub use claims::NoField;
pub use export::{FieldRecord, StoredResult, WitnessTally};
pub use files::{Inspection, is_locked};
pub use leaders::{Leader, Ranking};
pub use members::Caller;
use members::Keys;
pub use news::News;
pub use restore::{backup, restore};
pub use results::{Entry, Recorded};

pub struct Store {
    db: Connection,
    keys: Keys,
    /// No claim of this run has a lower id.
    first_claim: i64,
    pub policy: Policy,
    pub random: fastrand::Rng,
    /// For the log, once what it tells of is on disk.
    pub news: Vec<News>,
    waits: news::Waits,
    /// Keeps a restore out.
    folder_lock: Option<File>,
}

impl Store {
    /// The database must be in the current format.
    fn around(db: Connection) -> Result<Self> {
        db.set_prepared_statement_cache_capacity(128);
        Ok(Self {
            keys: Keys::new(setting(&db, "salt")?.unwrap_or_default())?,
            first_claim: 0,
            policy: kept_options(&db)?.policy(),
            random: fastrand::Rng::with_seed(getrandom::u64()?),
            news: Vec::new(),
            waits: news::Waits::default(),
            folder_lock: None,
            db,
        })
    }

    /// Those of the last start.
    pub fn kept_options(&self) -> Result<Options> {
        kept_options(&self.db)
    }

    pub fn keep_options(&self, options: &Options) -> Result<()> {
        change_setting(&self.db, "options", &serde_json::to_string(options)?)
    }

    /// Moves all that is in the write-ahead log into the database's own file.
    pub fn close(self) -> Result<()> {
        let is_blocked: bool =
            self.db.query_one("PRAGMA main.wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        anyhow::ensure!(!is_blocked, "another program is using {DATABASE_FILE}");
        self.leave_like_a_backup();
        Ok(())
    }

    /// Writes a page, and changes nothing.
    pub fn try_writing(&self) -> Result<()> {
        Ok(self.db.pragma_update(None, "user_version", upgrade::VERSION)?)
    }

    /// Makes all of `changes` durable with one write to disk, or else none of them.
    pub fn together<T>(&mut self, changes: impl FnOnce(&mut Self) -> T) -> Result<T> {
        execute(&self.db, "BEGIN IMMEDIATE", [])?;
        let value = changes(self);
        let committed = execute(&self.db, "COMMIT", []);
        if !self.db.is_autocommit() {
            execute(&self.db, "ROLLBACK", [])?;
        }
        committed.map(|_| value)
    }

    /// One request's changes, which are undone if it fails, while those of the requests beside it stand.
    fn whole<T>(&mut self, changes: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let earlier_news = self.news.len();
        execute(&self.db, "SAVEPOINT request", [])?;
        let outcome = changes(self);
        if outcome.is_err() {
            self.news.truncate(earlier_news);
            execute(&self.db, "ROLLBACK TO request", [])?;
        }
        execute(&self.db, "RELEASE request", [])?;
        outcome
    }
}

fn kept_options(db: &Connection) -> Result<Options> {
    Ok(setting(db, "options")?.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
}

fn setting(db: &Connection, name: &str) -> Result<Option<String>> {
    value(db, "SELECT value FROM settings WHERE name = ?1", [name])
}

/// Writes nothing if it is so already.
fn change_setting(db: &Connection, name: &str, text: &str) -> Result<()> {
    if setting(db, name)?.as_deref() != Some(text) {
        execute(db, "REPLACE INTO settings VALUES (?1, ?2)", [name, text])?;
    }
    Ok(())
}

fn execute(db: &Connection, statement: &str, values: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(statement)?.execute(values)?)
}

/// The first column of the first row, unless that is null.
fn value<T: FromSql>(db: &Connection, query: &str, values: impl Params) -> Result<Option<T>> {
    Ok(db.prepare_cached(query)?.query_row(values, |row| row.get(0)).optional()?.flatten())
}

fn exists(db: &Connection, query: &str, values: impl Params) -> Result<bool> {
    Ok(db.prepare_cached(query)?.exists(values)?)
}

fn rows<T>(
    db: &Connection,
    query: &str,
    values: impl Params,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(query)?.query_and_then(values, read)?.collect()
}

fn first_row<T>(
    db: &Connection,
    query: &str,
    values: impl Params,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Option<T>> {
    db.prepare_cached(query)?.query_and_then(values, read)?.next().transpose()
}

fn json<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str_or_null()?.unwrap_or("null"))?)
}

/// A plain enum is stored as its variant's name.
fn word(variant: impl Serialize) -> Result<String> {
    Ok(serde_json::from_value(serde_json::to_value(variant)?)?)
}

fn read_word<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    Ok(serde_json::from_value(row.get::<_, String>(column)?.into())?)
}

/// So that text sorts as the numbers do.
fn padded(number: u128) -> String {
    format!("{number:039}")
}

fn read_place(row: &Row) -> Result<(FieldMode, Base)> {
    Ok((read_word(row, "mode")?, row.get::<_, u32>("base")?.try_into()?))
}

fn read_layout(row: &Row) -> Result<Option<Layout>> {
    match read_place(row)? {
        (FieldMode::Midout, base) => {
            Ok(Some(Layout::new(base, row.get_ref("coordinate")?.as_str()?.parse()?)?))
        }
        _ => Ok(None),
    }
}

fn read_field(row: &Row) -> Result<StoredField> {
    let (mode, base) = read_place(row)?;
    let start: u128 = row.get_ref("start")?.as_str()?.parse()?;
    let size: u128 = row.get::<_, i64>("size")?.try_into()?;
    Ok(StoredField { mode, base, layout: read_layout(row)?, range: start..start.saturating_add(size) })
}
