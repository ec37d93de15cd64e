//! Checking a result by one small part of its field.

use anyhow::Result;
use lendwatt_nice::midout::Counts;
use rusqlite::params;

use super::super::answer::Answer;
use super::super::names;
use super::super::rules::Confirm;
use super::super::rules::verdict::Need;
use super::super::stored_field::Spot;
use super::results::read_answer;
use super::verdicts::Cause;
use super::{Store, execute, first_row, json};

impl Store {
    /// The result and its part, if that is enough for this field's check.
    pub fn spot_to_check(&self, field: i64) -> Result<Option<(i64, Spot)>> {
        let is_sample = self.check_of(field)?.is_some_and(|check| check.queue.need == Need::Second);
        if !is_sample || self.policy.confirm == Confirm::All {
            return Ok(None);
        }
        let query = "SELECT id, spot FROM submissions WHERE field_id = ?1 AND +standing = 'searched' AND spot IS NOT NULL";
        first_row(&self.db, query, [field], |row| Ok((row.get("id")?, json(row, "spot")?)))
    }

    /// `counts` and `finds` are what the server has found in the result's part.
    pub fn record_spot_check(&mut self, result: i64, counts: Counts, finds: &Answer, now: i64) -> Result<()> {
        self.whole(|store| {
            let read = |row: &rusqlite::Row| {
                Ok((row.get("field_id")?, json::<Spot>(row, "spot")?, read_answer(row)?))
            };
            let Some((id, spot, answer)) =
                first_row(&store.db, "SELECT * FROM submissions WHERE id = ?1", [result], read)?
            else {
                return Ok(());
            };
            let is_right =
                spot.counts == counts && finds.numbers.iter().all(|find| answer.numbers.contains(find));
            execute(
                &store.db,
                "UPDATE submissions SET is_spot_right = ?2 WHERE id = ?1",
                params![result, is_right],
            )?;
            store.keep_finds(&store.field(id)?, finds, names::SERVER, now)?;
            store.settle(id, Cause::Change, now)?;
            store.announce_finished_bases()
        })
    }
}
