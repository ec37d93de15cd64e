//! Which field a caller gets next.

use anyhow::Result;
use lendwatt_nice::Base;
use lendwatt_nice::wire::CLAIM_SECONDS;
use rusqlite::params;

use super::super::rules::handout::{OVERDUE, Taker, WAIT_FOR_A_QUICKER, retry_delay};
use super::members::Member;
use super::{Caller, FieldMode, Store, StoredField, execute, exists, read_place, rows, value};

/// A busy member is spared a mid-out field of more than this many times the size that suits them. Two slices of the
/// slowest base take a newcomer's browser thread over a minute.
const MOST_OVERSIZE: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoField {
    Held(Base),
    Finished(Base),
    /// The base in hand has no mid-out fields.
    OnlyConsecutive,
    Banned,
    /// For this many seconds more, after several wrong results.
    Slowed(i64),
}

impl Store {
    /// Gives the claim's id and its field. Only our own client says its `name`.
    pub fn claim(
        &mut self,
        mode: FieldMode,
        caller: &Caller,
        name: Option<String>,
        now: i64,
    ) -> Result<Result<(i64, StoredField), NoField>> {
        self.whole(|store| {
            let contributor = caller.secret.as_ref().map(|secret| store.keys.contributor(secret));
            let mut member = match contributor {
                Some(id) => store.member(id)?.unwrap_or(Member::new(id, id)),
                None => {
                    Member { sends_tally: false, ..Member::new(0, store.keys.origin(&caller.address).key) }
                }
            };
            member.username = name.or(member.username);
            if let Some(name) = &member.username
                && store.is_banned(name)?
            {
                return Ok(Err(NoField::Banned));
            }
            if let Some(seconds) = member.pause_left(store.policy.confirm, now) {
                return Ok(Err(NoField::Slowed(seconds)));
            }
            let outcome = match store.take_work(mode, &member, caller, now)? {
                Some(id) => {
                    member.served_at = now;
                    Ok(store.open_claim(id, contributor, member.username.as_deref(), now)?)
                }
                None => Err(store.why_no_work(mode)?),
            };
            if contributor.is_some() {
                store.save_member(&Member { seen_at: now, ..member })?;
            }
            Ok(outcome)
        })
    }

    fn open_claim(
        &self,
        field_id: i64,
        owner: Option<i64>,
        name: Option<&str>,
        now: i64,
    ) -> Result<(i64, StoredField)> {
        let field = self.field(field_id)?;
        let claim = self.open_in_journal(&field, now)?;
        let insert = "INSERT INTO claims (id, field_id, claimed_at, contributor, username, is_open)
                      VALUES (?1, ?2, ?3, ?4, ?5, 1)";
        execute(&self.db, insert, params![claim, field_id, now, owner, name])?;
        Ok((claim, field))
    }

    /// Checks come first. Only someone with nothing else to do gets what another has lately been given.
    fn take_work(&self, mode: FieldMode, member: &Member, caller: &Caller, now: i64) -> Result<Option<i64>> {
        let taker = Taker {
            party: member.party,
            is_doubted: member.reputation.is_doubted() || caller.secret.is_none(),
            sends_tally: mode != FieldMode::NiceOnly || member.sends_tally,
            is_alone: self.is_alone(member.party, now)?,
            is_idle: false,
            rate: caller.rate,
        };
        if let Some(id) = self.take_check(mode, taker, now)? {
            return Ok(Some(id));
        }
        if let Some(id) = self.free_field(mode, caller.rate, now)? {
            return self.hold_field(id, now).map(Some);
        }
        if let Some(id) = self.take_check(mode, Taker { is_idle: true, ..taker }, now)? {
            return Ok(Some(id));
        }
        for base in self.open_bases(mode)? {
            if self.is_all_cut(mode, base)?
                && let Some(id) = self.field_to_retry(mode, base, now, i64::MAX)?
            {
                return self.hold_field(id, now).map(Some);
            }
        }
        Ok(None)
    }

    fn free_field(&self, mode: FieldMode, rate: f64, now: i64) -> Result<Option<i64>> {
        let largest = |base| match StoredField::whole(mode, base).filter(|_| mode == FieldMode::Midout) {
            Some(whole) => (whole.new_size(self.policy, rate) * MOST_OVERSIZE) as i64,
            None => i64::MAX,
        };
        // A field that has lost its results, or is one of the last and overdue, goes out whichever base the group
        // is on now.
        for base in self.open_bases(mode)? {
            let mut found = self.field_free_by(mode, base, 0, largest(base))?;
            if found.is_none() && self.is_to_be_finished(mode, base)? {
                found = self.field_to_retry(mode, base, now - OVERDUE, largest(base))?;
                // If its quick members have left, the base would otherwise never be finished.
                if found.is_none() && rate > 0.0 {
                    found = self.field_to_retry(mode, base, now - WAIT_FOR_A_QUICKER, i64::MAX)?;
                }
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        let searched = self.searched_bases(mode)?;
        for base in self.policy.bases(mode) {
            let has_fields = self.has_fields(mode, base)?;
            // A client asks for consecutive fields only while it is given no mid-out ones.
            if !has_fields && !self.is_finished(mode, base)? {
                break;
            }
            if !has_fields || searched.contains(&base) {
                continue;
            }
            let mut found = self.field_free_by(mode, base, now, largest(base))?;
            if found.is_none() {
                found = self.cut_next_field(mode, base, rate)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Only its last fields are left. A base that the organiser has moved on from may wait, unless it was reopened.
    fn is_to_be_finished(&self, mode: FieldMode, base: Base) -> Result<bool> {
        if !self.is_all_cut(mode, base)? {
            return Ok(false);
        }
        let reopened = "SELECT 1 FROM fields WHERE mode = ?1 AND base = ?2 AND retry_at IS NOT NULL
                        AND EXISTS (SELECT 1 FROM submissions WHERE field_id = fields.id)";
        let is_in_course = self.policy.bases(mode).any(|it| it == base);
        Ok(is_in_course || exists(&self.db, reopened, params![mode.name(), base.get()])?)
    }

    /// In this mode, or in another that covers the same.
    fn searched_bases(&self, mode: FieldMode) -> Result<Vec<Base>> {
        let searched = rows(&self.db, "SELECT mode, base FROM bases WHERE is_searched", [], read_place)?;
        Ok(searched
            .into_iter()
            .filter(|(cover, _)| mode.covers().contains(cover))
            .map(|(_, base)| base)
            .collect())
    }

    /// Those that this mode has begun, and that are not yet searched.
    fn open_bases(&self, mode: FieldMode) -> Result<Vec<Base>> {
        let searched = self.searched_bases(mode)?;
        let begun = rows(
            &self.db,
            "SELECT mode, base FROM bases WHERE mode = ?1 ORDER BY base",
            [mode.name()],
            read_place,
        )?;
        Ok(begun.into_iter().map(|(_, base)| base).filter(|base| !searched.contains(base)).collect())
    }

    fn field_free_by(&self, mode: FieldMode, base: Base, time: i64, largest: i64) -> Result<Option<i64>> {
        let query = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND held_until <= ?3 AND size <= ?4
                     ORDER BY held_until LIMIT 1";
        value(&self.db, query, params![mode.name(), base.get(), time, largest])
    }

    fn field_to_retry(&self, mode: FieldMode, base: Base, time: i64, largest: i64) -> Result<Option<i64>> {
        let query = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND retry_at <= ?3 AND size <= ?4
                     ORDER BY retry_at LIMIT 1";
        value(&self.db, query, params![mode.name(), base.get(), time, largest])
    }

    fn hold_field(&self, id: i64, now: i64) -> Result<i64> {
        let handouts = value(&self.db, "SELECT handouts FROM fields WHERE id = ?1", [id])?.unwrap_or(0);
        let hold = "UPDATE fields SET held_until = ?2, retry_at = ?3, handouts = handouts + 1 WHERE id = ?1";
        execute(&self.db, hold, [id, now + CLAIM_SECONDS, now + retry_delay(handouts)])?;
        Ok(id)
    }

    fn why_no_work(&self, mode: FieldMode) -> Result<NoField> {
        let mut last = self.policy.first_base;
        for base in self.policy.bases(mode) {
            if !self.is_finished(mode, base)? {
                return Ok(if self.has_fields(mode, base)? {
                    NoField::Held(base)
                } else {
                    NoField::OnlyConsecutive
                });
            }
            last = base;
        }
        Ok(NoField::Finished(last))
    }

    /// Frees every claimed field and check, and gives how many there were. A late result is still accepted.
    pub fn release(&mut self, now: i64) -> Result<usize> {
        self.together(|store| {
            let free = |table| {
                let update = format!(
                    "UPDATE {table} SET held_until = ?1, retry_at = ?1, handouts = 0 WHERE held_until > ?1"
                );
                execute(&store.db, &update, [now])
            };
            Ok(free("fields")? + free("checks")?)
        })?
    }
}
