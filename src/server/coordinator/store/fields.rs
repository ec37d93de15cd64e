//! Cutting a base into fields, so that no number is in two and none is left out.

use anyhow::Result;
use lendwatt_nice::Base;
use rusqlite::{Connection, Row, params};

use super::{
    FieldMode, Store, StoredField, execute, exists, first_row, padded, progress, read_field, read_layout,
    read_place, value,
};

pub fn note_uncut(db: &Connection, stretch: &StoredField) -> Result<()> {
    let StoredField { mode, base, range, .. } = stretch;
    if !range.is_empty() {
        let values =
            params![mode.name(), base.get(), padded(range.start), padded(range.end), stretch.coordinate()];
        execute(db, "INSERT INTO uncut VALUES (?1, ?2, ?3, ?4, ?5)", values)?;
    }
    Ok(())
}

fn read_stretch(row: &Row) -> Result<StoredField> {
    let (mode, base) = read_place(row)?;
    let start = row.get_ref("start")?.as_str()?.parse()?;
    let end = row.get_ref("end")?.as_str()?.parse()?;
    Ok(StoredField { mode, base, layout: read_layout(row)?, range: start..end })
}

impl Store {
    pub(super) fn field(&self, id: i64) -> Result<StoredField> {
        self.db
            .prepare_cached("SELECT * FROM fields WHERE id = ?1")?
            .query_one([id], |row| Ok(read_field(row)))?
    }

    /// `None` if the whole base has been cut.
    pub(super) fn cut_next_field(&self, mode: FieldMode, base: Base, rate: f64) -> Result<Option<i64>> {
        self.begin_base(mode, base)?;
        let query = "SELECT * FROM uncut WHERE mode = ?1 AND base = ?2 ORDER BY start LIMIT 1";
        let stretch = first_row(&self.db, query, params![mode.name(), base.get()], read_stretch)?;
        stretch
            .map(|stretch| self.cut(&stretch.cut(stretch.new_size(self.policy, rate)), &stretch))
            .transpose()
    }

    pub(super) fn is_all_cut(&self, mode: FieldMode, base: Base) -> Result<bool> {
        let query = "SELECT 1 FROM uncut WHERE mode = ?1 AND base = ?2";
        Ok(!exists(&self.db, query, params![mode.name(), base.get()])?)
    }

    /// The field with exactly these numbers. `None` if some of them are in another.
    pub(super) fn find_or_cut(&self, field: &StoredField) -> Result<Option<i64>> {
        let StoredField { mode, base, range, .. } = field;
        let query = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND start = ?3 AND size = ?4 AND coordinate IS ?5";
        let values = params![
            mode.name(),
            base.get(),
            range.start.to_string(),
            field.size() as i64,
            field.coordinate()
        ];
        if let Some(id) = value(&self.db, query, values)? {
            return Ok(Some(id));
        }
        self.begin_base(*mode, *base)?;
        let query =
            "SELECT * FROM uncut WHERE mode = ?1 AND base = ?2 AND start <= ?3 ORDER BY start DESC LIMIT 1";
        let stretch =
            first_row(&self.db, query, params![mode.name(), base.get(), padded(range.start)], read_stretch)?;
        stretch
            .filter(|it| it.layout == field.layout && range.end <= it.range.end)
            .map(|stretch| self.cut(field, &stretch))
            .transpose()
    }

    pub(super) fn is_begun(&self, mode: FieldMode, base: Base) -> Result<bool> {
        exists(
            &self.db,
            "SELECT 1 FROM bases WHERE mode = ?1 AND base = ?2",
            params![mode.name(), base.get()],
        )
    }

    /// Whether this mode is to work on the base. Only mid-out may not be.
    pub(super) fn has_fields(&self, mode: FieldMode, base: Base) -> Result<bool> {
        let query = "SELECT 1 FROM bases WHERE mode = 'niceonly' AND base = ?1 AND stays_consecutive";
        Ok(mode != FieldMode::Midout
            || self.is_begun(mode, base)?
            || StoredField::whole(mode, base).is_some() && !exists(&self.db, query, [base.get()])?)
    }

    fn begin_base(&self, mode: FieldMode, base: Base) -> Result<()> {
        if !self.is_begun(mode, base)?
            && let Some(whole) = StoredField::whole(mode, base)
        {
            progress::begin(&self.db, mode, base)?;
            note_uncut(&self.db, &whole)?;
        }
        Ok(())
    }

    fn cut(&self, field: &StoredField, stretch: &StoredField) -> Result<i64> {
        let StoredField { mode, base, range, .. } = field;
        let delete = "DELETE FROM uncut WHERE mode = ?1 AND base = ?2 AND start = ?3";
        execute(&self.db, delete, params![mode.name(), base.get(), padded(stretch.range.start)])?;
        for rest in [stretch.range.start..range.start, range.end..stretch.range.end] {
            note_uncut(&self.db, &StoredField { range: rest, ..*field })?;
        }
        let insert =
            "INSERT INTO fields (mode, base, start, size, handouts, held_until, retry_at, coordinate)
                      VALUES (?1, ?2, ?3, ?4, 0, 0, 0, ?5)";
        execute(
            &self.db,
            insert,
            params![
                mode.name(),
                base.get(),
                range.start.to_string(),
                field.size() as i64,
                field.coordinate()
            ],
        )?;
        Ok(self.db.last_insert_rowid())
    }
}
