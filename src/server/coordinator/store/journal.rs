//! Claims' ids, and a second file that lists the open claims. A backup leaves that file out and a restore leaves
//! it alone, so the server still knows what the claims since the backup were for.

use std::time::SystemTime;

use anyhow::{Result, anyhow, ensure};
use rusqlite::params;

use super::super::now;
use super::super::stored_field::StoredField;
use super::{Store, change_setting, execute, exists, files, first_row, read_field, setting, value};

pub const FILE: &str = "open-claims.sqlite";
const VERSION: u32 = 1;
/// As long as a client keeps a result that is refused.
const KEPT_FOR: i64 = 30 * 24 * 60 * 60;
/// The setting that holds the lowest id which the first server on this database could give.
const FIRST_CLAIM: &str = "first_claim";

/// `AUTOINCREMENT` remembers the highest id that it has ever held.
const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS journal.claimed_fields (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mode TEXT NOT NULL,
    base INTEGER NOT NULL,
    start TEXT NOT NULL,
    size INTEGER NOT NULL,
    claimed_at INTEGER NOT NULL,
    coordinate TEXT
) STRICT";

impl Store {
    pub(super) fn attach_journal(&mut self, uri: &str) -> Result<()> {
        let highest = self.set_up_journal(uri).map_err(|why| match files::is_damage(&why) {
            true => anyhow!("{FILE} is corrupt ({why}). Delete it: it holds no result"),
            false => why,
        })?;
        let highest = highest.max(value(&self.db, "SELECT max(id) FROM claims", [])?.unwrap_or(0));
        let microseconds = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_micros() as i64);
        self.first_claim = first_claim_id(highest, microseconds, &mut self.random);
        Ok(())
    }

    /// Gives the highest id that it has held.
    fn set_up_journal(&self, uri: &str) -> Result<i64> {
        self.db.execute("ATTACH ?1 AS journal", [uri])?;
        let version: u32 = self.db.query_one("PRAGMA journal.user_version", [], |row| row.get(0))?;
        ensure!(version <= VERSION, "{FILE} has format version {version}, which needs a newer Lendwatt");
        // It is only a second copy, so no request waits for it to reach the disk.
        self.db.execute_batch("PRAGMA journal.journal_mode = WAL; PRAGMA journal.synchronous = NORMAL")?;
        if version < VERSION {
            self.db.execute_batch(&format!("{SCHEMA}; PRAGMA journal.user_version = {VERSION}"))?;
        }
        execute(&self.db, "DELETE FROM claimed_fields WHERE claimed_at < ?1", [now() - KEPT_FOR])?;
        Ok(value(&self.db, "SELECT seq FROM journal.sqlite_sequence", [])?.unwrap_or(0))
    }

    /// So that even a backup from before the first claim can tell its own claims from an older database's.
    pub fn note_first_start(&self) -> Result<()> {
        if setting(&self.db, FIRST_CLAIM)?.is_none() {
            change_setting(&self.db, FIRST_CLAIM, &self.first_claim.to_string())?;
        }
        Ok(())
    }

    /// Whether this database was in use by the time that the claim was made.
    pub(super) fn is_older_than(&self, claim: i64) -> Result<bool> {
        let first: Option<i64> = setting(&self.db, FIRST_CLAIM)?.map(|text| text.parse()).transpose()?;
        Ok(first.is_some_and(|first| first <= claim)
            || exists(&self.db, "SELECT 1 FROM claims WHERE id < ?1", [claim])?)
    }

    /// Gives a new claim's id.
    pub(super) fn open_in_journal(&self, field: &StoredField, now: i64) -> Result<i64> {
        let highest = value(&self.db, "SELECT max(id) FROM claims", [])?.unwrap_or(0);
        let id = self.first_claim.max(highest + 1);
        let StoredField { mode, base, range, .. } = field;
        let values = params![
            id,
            mode.name(),
            base.get(),
            range.start.to_string(),
            field.size() as i64,
            now,
            field.coordinate()
        ];
        execute(&self.db, "REPLACE INTO claimed_fields VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", values)?;
        Ok(id)
    }

    pub(super) fn field_in_journal(&self, claim: i64) -> Result<Option<StoredField>> {
        first_row(&self.db, "SELECT * FROM claimed_fields WHERE id = ?1", [claim], read_field)
    }

    pub(super) fn close_in_journal(&self, claim: i64) -> Result<()> {
        execute(&self.db, "DELETE FROM claimed_fields WHERE id = ?1", [claim]).map(drop)
    }
}

/// Each run counts up from the time of its start, and makes far fewer than a claim a microsecond. So its ids are
/// past those of every earlier run, even one that no file remembers. If the clock has been set back, a long random
/// step does that instead. Ids stay under 2^53, which JavaScript holds exactly.
fn first_claim_id(highest_known: i64, microseconds: i64, random: &mut fastrand::Rng) -> i64 {
    if microseconds > highest_known { microseconds } else { highest_known + random.i64(1 << 32..1 << 36) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_that_was_set_back_does_not_lead_on_from_the_backups_last_claim() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(first_claim_id(5_000, 9_000, &mut random), 9_000);
        assert!(first_claim_id(5_000, 4_000, &mut random) > 4_000_000_000);
    }
}
