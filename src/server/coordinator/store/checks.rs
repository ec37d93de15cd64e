//! The fields that are to be searched again, and who has them.

use anyhow::Result;
use rusqlite::params;

use super::super::rules::handout::{self, CHECK_HOLD, Queue, SHORT_WAIT, Taker, retry_delay};
use super::super::rules::verdict::Need;
use super::{FieldMode, Store, StoredField, execute, exists, first_row, json, value, word};

pub struct Check {
    pub queue: Queue,
    /// Of the result that is to be checked.
    pub contributor: i64,
    pub is_drawn: bool,
    pub since: i64,
}

impl Store {
    pub(super) fn check_of(&self, field: i64) -> Result<Option<Check>> {
        first_row(&self.db, "SELECT * FROM checks WHERE field_id = ?1", [field], |row| {
            Ok(Check {
                queue: json(row, "queue")?,
                contributor: row.get("contributor")?,
                is_drawn: row.get("is_drawn")?,
                since: row.get("since")?,
            })
        })
    }

    /// In place of any that the field has. No one holds it.
    pub(super) fn queue_check(&self, id: i64, field: &StoredField, check: &Check, now: i64) -> Result<()> {
        let Check { queue, contributor, is_drawn, since } = check;
        let free_at = match queue.need {
            Need::Dispute => now.max(handout::dispute_opens_at(*since, self.policy.has_spare_thread)),
            _ => now,
        };
        let (mode, base) = (field.mode.name(), field.base.get());
        let queue_key = serde_json::to_string(queue)?;
        let values =
            params![id, mode, base, word(queue.need)?, queue_key, contributor, is_drawn, since, free_at];
        execute(&self.db, "REPLACE INTO checks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, 0)", values)?;
        if !matches!(queue.need, Need::Independent | Need::Appeal) {
            self.reopen_base(field.mode, field.base)?;
        }
        Ok(())
    }

    pub(super) fn drop_check(&self, field: i64) -> Result<()> {
        execute(&self.db, "DELETE FROM checks WHERE field_id = ?1", [field]).map(drop)
    }

    /// How many of a contributor's results wait for another search, though it stops counting at 32.
    pub(super) fn checks_waiting(&self, contributor: i64) -> Result<u32> {
        let query = "SELECT count(*) FROM (
            SELECT 1 FROM checks WHERE contributor = ?1 AND need IN ('second', 'dispute') LIMIT 32)";
        Ok(value(&self.db, query, [contributor])?.unwrap_or(0))
    }

    pub(super) fn take_check(&self, mode: FieldMode, taker: Taker, now: i64) -> Result<Option<i64>> {
        let next_queue = "SELECT queue FROM checks WHERE mode = ?1 AND queue > ?2 ORDER BY queue LIMIT 1";
        let head = if taker.is_idle {
            "SELECT field_id FROM checks WHERE mode = ?1 AND queue = ?2 AND retry_at <= ?3 ORDER BY retry_at LIMIT 1"
        } else {
            "SELECT field_id FROM checks WHERE mode = ?1 AND queue = ?2 AND held_until <= ?3 ORDER BY held_until LIMIT 1"
        };
        let mut queue_key = String::new();
        while let Some(next) = value(&self.db, next_queue, [mode.name(), &queue_key])? {
            queue_key = next;
            let queue = serde_json::from_str(&queue_key)?;
            if let Some(wait) = handout::wait_for_check(&queue, taker, self.policy.has_spare_thread)
                && let Some(id) = value(&self.db, head, params![mode.name(), queue_key, now - wait])?
            {
                let handouts = value(&self.db, "SELECT handouts FROM checks WHERE field_id = ?1", [id])?;
                let hold = "UPDATE checks SET held_until = ?2, retry_at = ?3, handouts = handouts + 1 WHERE field_id = ?1";
                execute(&self.db, hold, [id, now + CHECK_HOLD, now + retry_delay(handouts.unwrap_or(0))])?;
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// For the spare thread: the most urgent check, unless a member has only just been given it.
    pub fn take_own_check(&self, now: i64) -> Result<Option<(i64, StoredField)>> {
        let query =
            "SELECT field_id FROM checks WHERE need = ?1 AND held_until <= ?2 ORDER BY held_until LIMIT 1";
        for need in [Need::Dispute, Need::Appeal, Need::Second, Need::Tally, Need::Independent] {
            let free_by = if need == Need::Dispute { i64::MAX } else { now + CHECK_HOLD - SHORT_WAIT };
            if let Some(id) = value(&self.db, query, params![word(need)?, free_by])? {
                // Briefly, since a member may be a thousand times quicker.
                let hold = "UPDATE checks SET held_until = max(held_until, ?2), retry_at = max(retry_at, ?3) WHERE field_id = ?1";
                execute(&self.db, hold, [id, now + SHORT_WAIT, now + retry_delay(0)])?;
                return Ok(Some((id, self.field(id)?)));
            }
        }
        Ok(None)
    }

    /// The spare thread leaves a field that another member has confirmed, and any other field for a dispute. It goes
    /// on with one that its sender has repeated, or that members have settled by a vote, since a lie can be repeated.
    pub fn is_own_check_wanted(&self, field: i64) -> Result<bool> {
        let need = self.check_of(field)?.map(|check| check.queue.need);
        if need == Some(Need::Dispute) {
            return Ok(true);
        }
        let has_dispute = exists(&self.db, "SELECT 1 FROM checks WHERE need = 'dispute'", [])?;
        let is_confirmed = exists(&self.db, "SELECT 1 FROM fields WHERE id = ?1 AND is_confirmed", [field])?;
        Ok(!has_dispute && (!is_confirmed || need == Some(Need::Appeal)))
    }
}
