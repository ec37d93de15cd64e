//! The coordinator's fields, claims and results, in SQLite.

mod admin;
mod claims;
mod leaders;
mod progress;
mod results;
#[cfg(test)]
mod tests;
mod verdicts;

use std::path::Path;

use anyhow::{Error, Result, bail};
use lendwatt_nice::wire::DATABASE_FILE;
use lendwatt_nice::{Base, Mode};
use ring::digest::{SHA256, digest};
use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, TransactionBehavior};

use super::stored_field::StoredField;
pub use admin::backup;
pub use claims::{Caller, Course, NoField};
pub use leaders::{Leader, Ranking};
pub use results::{Entry, Recorded, StoredResult};

/// Each brings the format from its index to the next version.
const UPGRADES: [&str; 2] = [include_str!("schema/1.sql"), include_str!("schema/2.sql")];

pub struct Store {
    db: Connection,
    salt: String,
    pub random: fastrand::Rng,
    /// Whether the server has a thread of its own to search with.
    pub has_spare_thread: bool,
    /// For the log, once what it tells of is on disk.
    pub news: Vec<News>,
}

pub enum News {
    NearMiss(String),
    NiceNumber(String),
    Trouble(String),
    Finished(String),
}

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        Self::prepare(Connection::open(folder.join(DATABASE_FILE))?)
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?)
    }

    /// An upgrade is one transaction, so one that is cut short leaves the old format whole.
    fn prepare(mut db: Connection) -> Result<Self> {
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")?;
        db.set_prepared_statement_cache_capacity(64);
        let setup = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let version: u32 = setup.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let Some(upgrades) = UPGRADES.get(version as usize..) else {
            bail!("{DATABASE_FILE} has format version {version}, which needs a newer Lendwatt");
        };
        upgrades.iter().try_for_each(|upgrade| setup.execute_batch(upgrade))?;
        if version < 2 {
            progress::sum_up_earlier_results(&setup)?;
        }
        setup.pragma_update(None, "user_version", UPGRADES.len() as u32)?;
        let salt = setup.query_one("SELECT value FROM settings WHERE name = 'salt'", [], |row| row.get(0))?;
        setup.commit()?;
        Ok(Self {
            db,
            salt,
            random: fastrand::Rng::with_seed(getrandom::u64()?),
            has_spare_thread: false,
            news: Vec::new(),
        })
    }

    /// Moves all that is in the write-ahead log into the database's own file.
    pub fn close(self) -> Result<()> {
        let is_blocked: bool = self.db.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        anyhow::ensure!(!is_blocked, "another program is using {DATABASE_FILE}");
        Ok(())
    }

    /// Writes a page, and changes nothing.
    pub fn try_writing(&self) -> Result<()> {
        Ok(self.db.pragma_update(None, "user_version", UPGRADES.len() as u32)?)
    }

    /// Makes all of `changes` durable with one write to disk, or else none of them.
    pub fn together<T>(&mut self, changes: impl FnOnce(&mut Self) -> T) -> Result<T> {
        self.db.execute_batch("BEGIN IMMEDIATE")?;
        let value = changes(self);
        let committed = self.db.execute_batch("COMMIT");
        if !self.db.is_autocommit() {
            self.db.execute_batch("ROLLBACK")?;
        }
        Ok(committed.map(|()| value)?)
    }

    /// One request's changes, which are undone if it fails, while those of the requests beside it stand.
    fn whole<T>(&mut self, changes: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        execute(&self.db, "SAVEPOINT request", [])?;
        let outcome = changes(self);
        if outcome.is_err() {
            execute(&self.db, "ROLLBACK TO request", [])?;
        }
        execute(&self.db, "RELEASE request", [])?;
        outcome
    }

    /// Stands for a secret or an address, neither of which is stored.
    pub fn key_of(&self, text: &str) -> i64 {
        let hash = digest(&SHA256, format!("{}{text}", self.salt).as_bytes());
        i64::from_le_bytes(*hash.as_ref().first_chunk().expect("a hash has 32 bytes"))
    }

    fn field(&self, id: i64) -> Result<StoredField> {
        self.db
            .prepare_cached("SELECT * FROM fields WHERE id = ?1")?
            .query_one([id], |row| Ok(read_field(row)))?
    }
}

/// Whether opening failed only because another program is writing to the database.
pub fn is_locked(error: &Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

fn execute(db: &Connection, statement: &str, values: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(statement)?.execute(values)?)
}

/// The first column of the first row.
fn value<T: FromSql>(db: &Connection, query: &str, values: impl Params) -> Result<Option<T>> {
    Ok(db.prepare_cached(query)?.query_row(values, |row| row.get(0)).optional()?)
}

fn rows<T>(
    db: &Connection,
    query: &str,
    values: impl Params,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(query)?.query_and_then(values, read)?.collect()
}

fn json<T: serde::de::DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str_or_null()?.unwrap_or("null"))?)
}

fn read_place(row: &Row) -> Result<(Mode, Base)> {
    Ok((
        serde_json::from_value(row.get::<_, String>("mode")?.into())?,
        row.get::<_, u32>("base")?.try_into()?,
    ))
}

fn read_field(row: &Row) -> Result<StoredField> {
    let (mode, base) = read_place(row)?;
    let start: u128 = row.get_ref("start")?.as_str()?.parse()?;
    let size: u128 = row.get::<_, i64>("size")?.try_into()?;
    Ok(StoredField { mode, base, numbers: start..start.saturating_add(size) })
}
