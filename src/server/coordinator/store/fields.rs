//! Cutting a base into fields, so that no number is in two and none is left out.

use anyhow::Result;
use lendwatt_nice::{Base, Mode};
use rusqlite::{Connection, Row, params};

use super::{
    Store, StoredField, execute, exists, first_row, padded, progress, read_field, read_place, value,
};

pub fn note_uncut(db: &Connection, stretch: &StoredField) -> Result<()> {
    let StoredField { mode, base, numbers } = stretch;
    if !numbers.is_empty() {
        let values = params![mode.name(), base.get(), padded(numbers.start), padded(numbers.end)];
        execute(db, "INSERT INTO uncut VALUES (?1, ?2, ?3, ?4)", values)?;
    }
    Ok(())
}

fn read_stretch(row: &Row) -> Result<StoredField> {
    let (mode, base) = read_place(row)?;
    let start = row.get_ref("start")?.as_str()?.parse()?;
    let end = row.get_ref("end")?.as_str()?.parse()?;
    Ok(StoredField { mode, base, numbers: start..end })
}

impl Store {
    pub(super) fn field(&self, id: i64) -> Result<StoredField> {
        self.db
            .prepare_cached("SELECT * FROM fields WHERE id = ?1")?
            .query_one([id], |row| Ok(read_field(row)))?
    }

    /// `None` if the whole base has been cut.
    pub(super) fn cut_next_field(&self, mode: Mode, base: Base) -> Result<Option<i64>> {
        self.begin_base(mode, base)?;
        let query = "SELECT * FROM uncut WHERE mode = ?1 AND base = ?2 ORDER BY start LIMIT 1";
        let stretch = first_row(&self.db, query, params![mode.name(), base.get()], read_stretch)?;
        stretch.map(|stretch| self.cut(&stretch.cut(self.policy.field_size(mode)), &stretch)).transpose()
    }

    pub(super) fn is_all_cut(&self, mode: Mode, base: Base) -> Result<bool> {
        let query = "SELECT 1 FROM uncut WHERE mode = ?1 AND base = ?2";
        Ok(!exists(&self.db, query, params![mode.name(), base.get()])?)
    }

    /// The field with exactly these numbers. `None` if some of them are in another.
    pub(super) fn find_or_cut(&self, field: &StoredField) -> Result<Option<i64>> {
        let StoredField { mode, base, numbers } = field;
        let query = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND start = ?3 AND size = ?4";
        let values = params![mode.name(), base.get(), numbers.start.to_string(), field.size() as i64];
        if let Some(id) = value(&self.db, query, values)? {
            return Ok(Some(id));
        }
        self.begin_base(*mode, *base)?;
        let query =
            "SELECT * FROM uncut WHERE mode = ?1 AND base = ?2 AND start <= ?3 ORDER BY start DESC LIMIT 1";
        let stretch = first_row(
            &self.db,
            query,
            params![mode.name(), base.get(), padded(numbers.start)],
            read_stretch,
        )?;
        stretch
            .filter(|it| numbers.end <= it.numbers.end)
            .map(|stretch| self.cut(field, &stretch))
            .transpose()
    }

    pub(super) fn is_begun(&self, mode: Mode, base: Base) -> Result<bool> {
        exists(
            &self.db,
            "SELECT 1 FROM bases WHERE mode = ?1 AND base = ?2",
            params![mode.name(), base.get()],
        )
    }

    fn begin_base(&self, mode: Mode, base: Base) -> Result<()> {
        if !self.is_begun(mode, base)? {
            progress::begin(&self.db, mode, base)?;
            note_uncut(&self.db, &StoredField::whole(mode, base))?;
        }
        Ok(())
    }

    fn cut(&self, field: &StoredField, stretch: &StoredField) -> Result<i64> {
        let StoredField { mode, base, numbers } = field;
        let delete = "DELETE FROM uncut WHERE mode = ?1 AND base = ?2 AND start = ?3";
        execute(&self.db, delete, params![mode.name(), base.get(), padded(stretch.numbers.start)])?;
        for rest in [stretch.numbers.start..numbers.start, numbers.end..stretch.numbers.end] {
            note_uncut(&self.db, &StoredField { numbers: rest, ..*field })?;
        }
        let insert = "INSERT INTO fields (mode, base, start, size, handouts, held_until, retry_at)
                      VALUES (?1, ?2, ?3, ?4, 0, 0, 0)";
        execute(
            &self.db,
            insert,
            params![mode.name(), base.get(), numbers.start.to_string(), field.size() as i64],
        )?;
        Ok(self.db.last_insert_rowid())
    }
}
