//! Each name's credit, over all bases and in each.

use anyhow::Result;
use lendwatt_nice::{Base, Mode};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::{Store, StoredField, execute, padded, rows, value};

#[derive(Debug, Serialize)]
pub struct Leader {
    rank: i64,
    username: String,
    fields: i64,
    numbers: String,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ranking {
    pub mode: Mode,
    pub base: Option<Base>,
    /// Whose row is wanted even if it is not among those asked for.
    pub name: Option<String>,
    pub offset: u32,
    pub limit: u32,
}

impl Default for Ranking {
    fn default() -> Self {
        Self { mode: Mode::default(), base: None, name: None, offset: 0, limit: 20 }
    }
}

pub fn credit(db: &Connection, username: &str, field: &StoredField, now: i64) -> Result<()> {
    add(db, username, field, 1)?;
    credit_in_base(db, username, field, now)
}

pub fn take_back(db: &Connection, username: &str, field: &StoredField) -> Result<()> {
    add(db, username, field, -1)?;
    add_in_base(db, username, field, -1, 0)
}

pub fn credit_in_base(db: &Connection, username: &str, field: &StoredField, now: i64) -> Result<()> {
    add_in_base(db, username, field, 1, now)
}

fn add(db: &Connection, username: &str, field: &StoredField, sign: i64) -> Result<()> {
    let before = value(
        db,
        "SELECT numbers FROM totals WHERE mode = ?1 AND username = ?2",
        [field.mode.public().name(), username],
    )?;
    let upsert = "INSERT INTO totals VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET fields = fields + ?3, numbers = ?4";
    execute(db, upsert, params![field.mode.public().name(), username, sign, sum(before, field, sign)?])
        .map(drop)
}

fn add_in_base(db: &Connection, username: &str, field: &StoredField, sign: i64, at: i64) -> Result<()> {
    let (mode, base) = (field.mode.public().name(), field.base.get());
    let before = value(
        db,
        "SELECT numbers FROM base_totals WHERE mode = ?1 AND base = ?2 AND username = ?3",
        params![mode, base, username],
    )?;
    let upsert = "INSERT INTO base_totals VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                  ON CONFLICT DO UPDATE SET fields = fields + ?4, numbers = ?5, last_at = max(last_at, ?6)";
    execute(db, upsert, params![mode, base, username, sign, sum(before, field, sign)?, at]).map(drop)
}

fn sum(before: Option<String>, field: &StoredField, sign: i64) -> Result<String> {
    let before: u128 = before.map_or(Ok(0), |text| text.parse())?;
    Ok(padded(before.saturating_add_signed(field.count() as i128 * i128::from(sign))))
}

/// Adds all that one name has been credited with to another's.
pub fn merge(db: &Connection, from: &str, into: &str) -> Result<()> {
    for (table, same_place) in [("totals", "mode"), ("base_totals", "mode, base")] {
        let pairs = format!(
            "SELECT old.rowid, new.rowid, old.fields, old.numbers, new.numbers
             FROM {table} AS old JOIN {table} AS new USING ({same_place}) WHERE old.username = ?1 AND new.username = ?2"
        );
        let pairs: Vec<(i64, i64, i64, String, String)> =
            rows(db, &pairs, [from, into], |row| Ok(row.try_into()?))?;
        for (old, new, fields, old_numbers, new_numbers) in pairs {
            let numbers = padded(old_numbers.parse::<u128>()?.saturating_add(new_numbers.parse()?));
            let add = format!("UPDATE {table} SET fields = fields + ?2, numbers = ?3 WHERE rowid = ?1");
            execute(db, &add, params![new, fields, numbers])?;
            execute(db, &format!("DELETE FROM {table} WHERE rowid = ?1"), [old])?;
        }
        execute(db, &format!("UPDATE {table} SET username = ?2 WHERE username = ?1"), [from, into])?;
    }
    Ok(())
}

impl Store {
    pub fn leaders(&self, Ranking { mode, base, name, offset, limit }: &Ranking) -> Result<Vec<Leader>> {
        let table =
            if base.is_some() { "base_totals WHERE base = ?2 AND" } else { "totals WHERE ?2 IS NULL AND" };
        let query = format!(
            "SELECT * FROM (
                SELECT row_number() OVER (ORDER BY numbers DESC, username) AS rank, username, fields, ltrim(numbers, '0')
                FROM {table} mode = ?1 AND fields > 0 AND username NOT IN bans
             ) WHERE rank BETWEEN ?3 + 1 AND ?3 + ?4 OR username = ?5 ORDER BY rank"
        );
        rows(&self.db, &query, params![mode.name(), base.map(Base::get), offset, limit, name], |row| {
            Ok(Leader { rank: row.get(0)?, username: row.get(1)?, fields: row.get(2)?, numbers: row.get(3)? })
        })
    }
}
