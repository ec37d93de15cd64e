//! The coordinator's fields, claims and results, in SQLite.

#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Error, Result, bail};
use rusqlite::{CachedStatement, Connection, ErrorCode, OptionalExtension, Row, TransactionBehavior, params};
use serde::Serialize;

use super::stored_field::StoredField;
use lendwatt_nice::report::NearMiss;
use lendwatt_nice::wire::CLAIM_SECONDS;
use lendwatt_nice::{AcceptedField, Base, Mode, Tally};

const FILE_NAME: &str = "coordinator.sqlite";
/// Each brings the format from its index to the next version.
const UPGRADES: [&str; 1] = [include_str!("schema/1.sql")];
const RESULTS_PER_PAGE: i64 = 1000;
const LEADERS: i64 = 20;

const FIRST_EXPIRED: &str = "WHERE mode = ?1 AND base = ?2 AND held_until <= ?3 ORDER BY held_until";
const NEWEST: &str = "WHERE mode = ?1 AND base = ?2 ORDER BY id DESC";
const CLAIMED: &str = "WHERE id = (SELECT field_id FROM claims WHERE id = ?1)";

#[derive(Debug, Serialize)]
pub struct StoredResult {
    id: i64,
    username: String,
    client_version: String,
    submitted_at: i64,
    mode: Mode,
    #[serde(flatten)]
    result: AcceptedField,
}

#[derive(Debug, Serialize)]
pub struct Leader {
    rank: i64,
    username: String,
    fields: i64,
    numbers: String,
}

pub struct Store(Connection);

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        Self::prepare(Connection::open(folder.join(FILE_NAME))?)
    }

    pub fn in_memory() -> Result<Self> {
        Self::prepare(Connection::open_in_memory()?)
    }

    fn prepare(mut connection: Connection) -> Result<Self> {
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
        )?;
        let setup = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let version: u32 = setup.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let Some(upgrades) = UPGRADES.get(version as usize..) else {
            bail!("{FILE_NAME} has format version {version}, which needs a newer Lendwatt");
        };
        upgrades.iter().try_for_each(|upgrade| setup.execute_batch(upgrade))?;
        setup.pragma_update(None, "user_version", UPGRADES.len() as u32)?;
        setup.commit()?;
        Ok(Self(connection))
    }

    /// Moves all that is in the write-ahead log into the database's own file.
    pub fn close(self) -> Result<()> {
        let is_blocked: bool = self.0.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        anyhow::ensure!(!is_blocked, "another program is using {FILE_NAME}");
        Ok(())
    }

    /// Writes a page, and changes nothing.
    pub fn try_writing(&self) -> Result<()> {
        Ok(self.0.pragma_update(None, "user_version", UPGRADES.len() as u32)?)
    }

    pub fn has_open_fields(&self, mode: Mode, base: Base) -> Result<bool> {
        Ok(find_field(&self.0, FIRST_EXPIRED, params![mode.name(), base.get(), i64::MAX])?.is_some())
    }

    /// Makes all of `changes` durable with one write to disk, or else none of them.
    pub fn together<T>(&mut self, changes: impl FnOnce(&mut Self) -> T) -> Result<T> {
        self.0.execute_batch("BEGIN IMMEDIATE")?;
        let value = changes(self);
        let committed = self.0.execute_batch("COMMIT");
        if !self.0.is_autocommit() {
            self.0.execute_batch("ROLLBACK")?;
        }
        Ok(committed.map(|()| value)?)
    }

    /// Reissues the field that expired first, or else makes the next. `None` when the base has no more.
    pub fn claim(
        &mut self,
        mode: Mode,
        base: Base,
        size: u64,
        now: i64,
    ) -> Result<Option<(i64, StoredField)>> {
        let db = self.0.savepoint()?;
        let (field_id, field) = match find_field(&db, FIRST_EXPIRED, params![mode.name(), base.get(), now])? {
            Some(found) => found,
            None => {
                let newest = find_field(&db, NEWEST, params![mode.name(), base.get()])?;
                let start = newest.map_or_else(|| base.range().start, |(_, field)| field.numbers.end);
                let field = StoredField {
                    mode,
                    base,
                    numbers: start..base.range().end.min(start + u128::from(size)),
                };
                if field.numbers.is_empty() {
                    return Ok(None);
                }
                let values = params![mode.name(), base.get(), start.to_string(), field.size() as i64];
                execute(&db, "INSERT INTO fields (mode, base, start, size) VALUES (?1, ?2, ?3, ?4)", values)?;
                (db.last_insert_rowid(), field)
            }
        };
        execute(&db, "UPDATE fields SET held_until = ?1 WHERE id = ?2", [now + CLAIM_SECONDS, field_id])?;
        // A client may hold a claim from an earlier database at this address. Ids begin from the time, so
        // that its result is never taken for another field's.
        execute(
            &db,
            "INSERT INTO claims SELECT coalesce(max(id), ?2 * 1000000) + 1, ?1, ?2 FROM claims",
            [field_id, now],
        )?;
        let claim = db.last_insert_rowid();
        db.commit()?;
        Ok(Some((claim, field)))
    }

    /// A claim stays good after it has expired: late work is still work.
    pub fn claimed_field(&self, claim: i64) -> Result<Option<StoredField>> {
        let found = find_field(&self.0, CLAIMED, [claim])?;
        Ok(found.map(|(_, field)| field))
    }

    /// Keeps a claim's first result. Returns whether that is the same as this one.
    pub fn record(
        &mut self,
        claim: i64,
        field: &StoredField,
        username: &str,
        version: &str,
        tally: &Tally,
        now: i64,
    ) -> Result<bool> {
        let bins = serde_json::to_string(&tally.bins)?;
        let numbers = serde_json::to_string(&NearMiss::list(tally))?;
        let db = self.0.savepoint()?;
        let added = execute(
            &db,
            "INSERT INTO submissions (claim_id, username, client_version, bins, numbers, submitted_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (claim_id) DO NOTHING",
            params![claim, username, version, bins, numbers, now],
        )?;
        if added > 0 {
            credit(&db, username, field)?;
            execute(&db, &format!("UPDATE fields SET held_until = NULL {CLAIMED}"), [claim])?;
        }
        let is_same = db
            .prepare_cached("SELECT bins = ?2 AND numbers = ?3 FROM submissions WHERE claim_id = ?1")?
            .query_one(params![claim, bins, numbers], |row| row.get(0))?;
        db.commit()?;
        Ok(is_same)
    }

    pub fn results_after(&self, id: i64) -> Result<Vec<StoredResult>> {
        let mut query = self.0.prepare_cached(
            "SELECT submissions.*, mode, base, start, size FROM submissions
             JOIN claims ON claims.id = claim_id JOIN fields ON fields.id = field_id
             WHERE submissions.id > ?1 ORDER BY submissions.id LIMIT ?2",
        )?;
        let results = query.query_and_then([id, RESULTS_PER_PAGE], |row| {
            let StoredField { mode, base, numbers } = read_field(row)?;
            Ok(StoredResult {
                mode,
                id: row.get("id")?,
                username: row.get("username")?,
                client_version: row.get("client_version")?,
                submitted_at: row.get("submitted_at")?,
                result: AcceptedField {
                    field: (base, numbers).into(),
                    bins: serde_json::from_str(row.get_ref("bins")?.as_str()?)?,
                    numbers: serde_json::from_str(row.get_ref("numbers")?.as_str()?)?,
                },
            })
        })?;
        results.collect()
    }

    /// The first few, and `also` wherever that name stands.
    pub fn leaders(&self, mode: Mode, also: Option<&str>) -> Result<Vec<Leader>> {
        let mut query = self.0.prepare_cached(
            "SELECT * FROM (
                SELECT row_number() OVER (ORDER BY numbers DESC, username) AS rank, username, fields,
                    ltrim(numbers, '0')
                FROM totals WHERE mode = ?1
             ) WHERE rank <= ?2 OR username = ?3 ORDER BY rank",
        )?;
        let leaders = query.query_and_then(params![mode.name(), LEADERS, also], |row| {
            Ok(Leader { rank: row.get(0)?, username: row.get(1)?, fields: row.get(2)?, numbers: row.get(3)? })
        })?;
        leaders.collect()
    }
}

/// Whether opening failed only because another program is writing to the database.
pub fn is_locked(error: &Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

fn credit(db: &Connection, username: &str, field: &StoredField) -> Result<()> {
    let (mode, query) = (field.mode.name(), "SELECT numbers FROM totals WHERE mode = ?1 AND username = ?2");
    let before: Option<String> =
        db.prepare_cached(query)?.query_one([mode, username], |row| row.get(0)).optional()?;
    let total = before.map_or(Ok(0), |text| text.parse::<u128>())? + field.size();
    execute(
        db,
        "INSERT INTO totals VALUES (?1, ?2, 1, ?3) ON CONFLICT DO UPDATE SET fields = fields + 1, numbers = ?3",
        [mode, username, &format!("{total:039}")],
    )?;
    Ok(())
}

fn execute(db: &Connection, statement: &str, values: impl rusqlite::Params) -> Result<usize> {
    Ok(db.prepare_cached(statement)?.execute(values)?)
}

fn field_query<'a>(db: &'a Connection, clauses: &str) -> Result<CachedStatement<'a>> {
    Ok(db.prepare_cached(&format!("SELECT id, mode, base, start, size FROM fields {clauses} LIMIT 1"))?)
}

fn find_field(
    db: &Connection,
    clauses: &str,
    values: impl rusqlite::Params,
) -> Result<Option<(i64, StoredField)>> {
    let mut query = field_query(db, clauses)?;
    let found = query.query_row(values, |row| Ok((row.get("id")?, read_field(row)))).optional()?;
    found.map(|(id, field)| Ok((id, field?))).transpose()
}

fn read_field(row: &Row) -> Result<StoredField> {
    let mode = serde_json::from_value(row.get::<_, String>("mode")?.into())?;
    let base = Base::try_from(row.get::<_, u32>("base")?)?;
    let start: u128 = row.get_ref("start")?.as_str()?.parse()?;
    let size: u128 = row.get::<_, i64>("size")?.try_into()?;
    Ok(StoredField { mode, base, numbers: start..start.saturating_add(size) })
}
