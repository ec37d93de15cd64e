//! Bringing a database of any earlier format to the current one.

use anyhow::{Result, ensure};
use lendwatt_nice::wire::DATABASE_FILE;
use rusqlite::{Connection, TransactionBehavior, params};

use super::super::names;
use super::super::stored_field::StoredField;
use super::{execute, fields, leaders, progress, read_field, rows};

pub const VERSION: u32 = 3;
const FORGET_ADDRESSES: &str = include_str!("schema/forget-addresses.sql");

/// 0 for a new database.
pub fn version_of(db: &Connection) -> Result<u32> {
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version <= VERSION, "{DATABASE_FILE} has format version {version}, which needs a newer Lendwatt");
    Ok(version)
}

/// Whether an earlier release made this database.
pub fn is_due(db: &Connection) -> Result<bool> {
    Ok((1..VERSION).contains(&version_of(db)?))
}

/// The format changes in one transaction, so an upgrade that is cut short leaves the old one whole.
pub fn run(db: &mut Connection) -> Result<()> {
    let version = version_of(db)?;
    if version == VERSION {
        return Ok(());
    }
    forget_addresses_in(db)?;
    let upgrade = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if version < 1 {
        upgrade.execute_batch(include_str!("schema/1.sql"))?;
    }
    if version < 2 {
        upgrade.execute_batch(include_str!("schema/2.sql"))?;
        progress::sum_up_earlier_results(&upgrade)?;
    }
    if version < 3 {
        upgrade.execute_batch(include_str!("schema/3.sql"))?;
        note_what_is_uncut(&upgrade)?;
        merge_names(&upgrade)?;
    }
    upgrade.pragma_update(None, "user_version", VERSION)?;
    Ok(upgrade.commit()?)
}

/// Leaves the format as it is.
pub fn forget_addresses_in(db: &Connection) -> Result<()> {
    if version_of(db)? == 2 {
        db.execute_batch(&format!("BEGIN; {FORGET_ADDRESSES} COMMIT"))?;
        // What was deleted would linger in the file's free space and in its log.
        db.execute_batch("VACUUM; PRAGMA main.wal_checkpoint(TRUNCATE)")?;
    }
    Ok(())
}

/// The earlier formats cut each base's fields in order.
fn note_what_is_uncut(db: &Connection) -> Result<()> {
    let newest = "SELECT * FROM fields WHERE id IN (SELECT max(id) FROM fields GROUP BY mode, base)";
    for field in rows(db, newest, [], read_field)? {
        let rest = field.range.end..field.base.range().end;
        fields::note_uncut(db, &StoredField { range: rest, ..field })?;
    }
    Ok(())
}

/// The earlier formats kept each name as it was sent.
fn merge_names(db: &Connection) -> Result<()> {
    db.execute_batch("CREATE TEMP TABLE new_names (old TEXT PRIMARY KEY, new TEXT NOT NULL)")?;
    let query = "SELECT username FROM totals UNION SELECT username FROM bans";
    for old in rows(db, query, [], |row| Ok(row.get::<_, String>(0)?))? {
        let plain = names::plain(&old);
        let new = names::read(&plain).unwrap_or(plain);
        if new != old {
            execute(db, "INSERT INTO new_names VALUES (?1, ?2)", params![old, new])?;
            leaders::merge(db, &old, &new)?;
        }
    }
    for table in ["submissions", "finds", "contributors", "bans"] {
        db.execute_batch(&format!(
            "UPDATE OR REPLACE {table} SET username = new FROM new_names WHERE username = old"
        ))?;
    }
    Ok(db.execute_batch("DROP TABLE new_names")?)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const SAMPLE: &str =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/formats/0.2.0/data/coordinator.sqlite");
    const HASH_OF_LOOPBACK: i64 = -122_401_087_917_110_449;

    /// A kill leaves the files as they are while the database is open.
    #[test]
    fn an_address_is_gone_from_the_file_and_its_log_before_they_are_closed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(DATABASE_FILE);
        let has_address = || {
            let mut files =
                fs::read_dir(&folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
            files.any(|bytes| bytes.windows(8).any(|it| it == HASH_OF_LOOPBACK.to_be_bytes()))
        };
        fs::copy(SAMPLE, &file).unwrap();
        assert!(has_address());

        let mut db = Connection::open(&file).unwrap();
        db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL").unwrap();
        run(&mut db).unwrap();
        assert!(!has_address());
    }
}
