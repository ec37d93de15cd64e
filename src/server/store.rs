//! The coordinator's fields, claims and results, in SQLite.

use std::path::Path;

use anyhow::{Error, Result, bail};
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};
use serde::Serialize;

use crate::engine::Work;
use crate::nice::{AcceptedField, Base, NearMiss, Span, Tally};

const FILE_NAME: &str = "coordinator.sqlite";
const FORMAT_VERSION: i64 = 1;
const CLAIM_SECONDS: i64 = 3600;
const RESULTS_PER_PAGE: i64 = 1000;

#[derive(Debug, Serialize)]
pub struct StoredResult {
    id: i64,
    username: String,
    client_version: String,
    submitted_at: i64,
    #[serde(flatten)]
    result: AcceptedField,
}

pub struct Store(Connection);

impl Store {
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let mut connection = Connection::open(folder.join(FILE_NAME))?;
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
        )?;
        let setup = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        match setup.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => {
                setup.execute_batch(include_str!("schema.sql"))?;
                setup.pragma_update(None, "user_version", FORMAT_VERSION)?;
            }
            FORMAT_VERSION => {}
            version => bail!("{FILE_NAME} has format version {version}, which needs a newer Lendwatt"),
        }
        setup.commit()?;
        Ok(Self(connection))
    }

    /// Reissues the field that expired first, or else makes the next. `None` when the base has no more.
    pub fn claim(&mut self, base: Base, size: u64, now: i64) -> Result<Option<(i64, Span)>> {
        let db = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let expired = "WHERE base = ?1 AND held_until <= ?2 ORDER BY held_until";
        let (field_id, field) = match find_field(&db, expired, params![base.get(), now])? {
            Some(found) => found,
            None => {
                let newest = find_field(&db, "WHERE base = ?1 ORDER BY id DESC", [base.get()])?;
                let start = newest.map_or_else(|| base.range().start, |(_, field)| field.numbers().end);
                let Ok(field) = Span::up_to(base, start, size) else { return Ok(None) };
                let values = params![base.get(), start.to_string(), field.size() as i64];
                db.execute("INSERT INTO fields (base, start, size) VALUES (?1, ?2, ?3)", values)?;
                (db.last_insert_rowid(), field)
            }
        };
        db.execute("UPDATE fields SET held_until = ?1 WHERE id = ?2", [now + CLAIM_SECONDS, field_id])?;
        db.execute("INSERT INTO claims (field_id, claimed_at) VALUES (?1, ?2)", [field_id, now])?;
        let claim = db.last_insert_rowid();
        db.commit()?;
        Ok(Some((claim, field)))
    }

    /// A claim stays good after it has expired: late work is still work.
    pub fn claimed_field(&self, claim: i64) -> Result<Option<Span>> {
        let found = find_field(&self.0, "WHERE id = (SELECT field_id FROM claims WHERE id = ?1)", [claim])?;
        Ok(found.map(|(_, field)| field))
    }

    /// Keeps a claim's first result. Returns whether that is the same as this one.
    pub fn record(
        &mut self,
        claim: i64,
        username: &str,
        version: &str,
        tally: &Tally,
        now: i64,
    ) -> Result<bool> {
        let bins = serde_json::to_string(&tally.bins)?;
        let numbers = serde_json::to_string(&NearMiss::list(tally))?;
        let db = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        db.execute(
            "INSERT INTO submissions (claim_id, username, client_version, bins, numbers, submitted_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (claim_id) DO NOTHING",
            params![claim, username, version, bins, numbers, now],
        )?;
        db.execute(
            "UPDATE fields SET held_until = NULL WHERE id = (SELECT field_id FROM claims WHERE id = ?1)",
            [claim],
        )?;
        let is_same = db.query_one(
            "SELECT bins = ?2 AND numbers = ?3 FROM submissions WHERE claim_id = ?1",
            params![claim, bins, numbers],
            |row| row.get(0),
        )?;
        db.commit()?;
        Ok(is_same)
    }

    pub fn results_after(&self, id: i64) -> Result<Vec<StoredResult>> {
        let mut query = self.0.prepare_cached(
            "SELECT submissions.*, base, start, size FROM submissions
             JOIN claims ON claims.id = claim_id JOIN fields ON fields.id = field_id
             WHERE submissions.id > ?1 ORDER BY submissions.id LIMIT ?2",
        )?;
        let results = query.query_and_then([id, RESULTS_PER_PAGE], |row| {
            Ok(StoredResult {
                id: row.get("id")?,
                username: row.get("username")?,
                client_version: row.get("client_version")?,
                submitted_at: row.get("submitted_at")?,
                result: AcceptedField {
                    field: (&read_field(row)?).into(),
                    bins: serde_json::from_str(row.get_ref("bins")?.as_str()?)?,
                    numbers: serde_json::from_str(row.get_ref("numbers")?.as_str()?)?,
                },
            })
        })?;
        results.collect()
    }
}

fn find_field(db: &Connection, clauses: &str, values: impl rusqlite::Params) -> Result<Option<(i64, Span)>> {
    let mut query =
        db.prepare_cached(&format!("SELECT id, base, start, size FROM fields {clauses} LIMIT 1"))?;
    let found = query.query_row(values, |row| Ok((row.get("id")?, read_field(row)))).optional()?;
    found.map(|(id, field)| Ok((id, field?))).transpose()
}

fn read_field(row: &Row) -> Result<Span> {
    let base = Base::try_from(row.get::<_, u32>("base")?).map_err(Error::msg)?;
    let size = row.get::<_, i64>("size")?.try_into()?;
    Span::new(base, row.get_ref("start")?.as_str()?.parse()?, size).map_err(Error::msg)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(store: &mut Store, now: i64) -> Option<(i64, std::ops::Range<u128>)> {
        store.claim(Base::try_from(10).unwrap(), 30, now).unwrap().map(|(id, field)| (id, field.numbers()))
    }

    fn finish(store: &mut Store, claim: i64) {
        let tally = store.claimed_field(claim).unwrap().unwrap().search_plainly();
        assert!(store.record(claim, "name", "version", &tally, 0).unwrap());
    }

    #[test]
    fn only_expired_unfinished_fields_are_reissued() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(folder.path()).unwrap();
        assert_eq!(claim(&mut store, 0), Some((1, 47..77)));
        assert_eq!(claim(&mut store, 10), Some((2, 77..100)));
        finish(&mut store, 1);
        assert_eq!(claim(&mut store, 3609), None);
        assert_eq!(claim(&mut store, 3610), Some((3, 77..100)));
        assert_eq!(claim(&mut store, 3611), None);

        // The first claimant was only late.
        finish(&mut store, 2);
        assert_eq!(claim(&mut store, 100_000), None);
    }

    #[test]
    fn a_newer_format_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        Store::open(folder.path()).unwrap().0.pragma_update(None, "user_version", 2).unwrap();
        let error = Store::open(folder.path()).err().unwrap().to_string();
        assert_eq!(error, "coordinator.sqlite has format version 2, which needs a newer Lendwatt");
    }
}
