//! Which field a caller gets next.

use anyhow::Result;
use lendwatt_nice::wire::CLAIM_SECONDS;
use lendwatt_nice::{Base, Mode};
use rusqlite::params;

use super::super::rules::handout::{OVERDUE, Taker, retry_delay};
use super::members::Member;
use super::{Caller, Store, StoredField, execute, rows, value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoField {
    Held(Base),
    Finished(Base),
    Banned,
    /// For this many seconds more, after several wrong results.
    Slowed(i64),
}

impl Store {
    /// Gives the claim's id and its field. Only our own client says its `name`.
    pub fn claim(
        &mut self,
        mode: Mode,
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
            if let Some(seconds) = member.pause_left(now) {
                return Ok(Err(NoField::Slowed(seconds)));
            }
            let outcome = match store.take_work(mode, &member, contributor.is_some(), now)? {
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
    fn take_work(&self, mode: Mode, member: &Member, has_secret: bool, now: i64) -> Result<Option<i64>> {
        let taker = Taker {
            party: member.party,
            is_doubted: member.reputation.is_doubted() || !has_secret,
            sends_tally: mode == Mode::Detailed || member.sends_tally,
            is_alone: self.is_alone(member.party, now)?,
            is_idle: false,
        };
        if let Some(id) = self.take_check(mode, taker, now)? {
            return Ok(Some(id));
        }
        if let Some(id) = self.free_field(mode, now)? {
            return self.hold_field(id, now).map(Some);
        }
        if let Some(id) = self.take_check(mode, Taker { is_idle: true, ..taker }, now)? {
            return Ok(Some(id));
        }
        for base in self.begun_bases(mode, false)? {
            if self.is_all_cut(mode, base)?
                && let Some(id) = self.field_to_retry(mode, base, now)?
            {
                return self.hold_field(id, now).map(Some);
            }
        }
        Ok(None)
    }

    fn free_field(&self, mode: Mode, now: i64) -> Result<Option<i64>> {
        // A field that has lost its results is made good, whichever base the group is on now.
        for base in self.begun_bases(mode, false)? {
            if let Some(id) = self.field_free_by(mode, base, 0)? {
                return Ok(Some(id));
            }
        }
        let searched = self.begun_bases(mode, true)?;
        for base in self.policy.bases(mode).filter(|base| !searched.contains(base)) {
            let mut found = self.field_free_by(mode, base, now)?;
            if found.is_none() {
                found = self.cut_next_field(mode, base)?;
            }
            if found.is_none() {
                found = self.field_to_retry(mode, base, now - OVERDUE)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn begun_bases(&self, mode: Mode, is_searched: bool) -> Result<Vec<Base>> {
        let query = "SELECT base FROM bases WHERE mode = ?1 AND is_searched = ?2 ORDER BY base";
        rows(&self.db, query, params![mode.name(), is_searched], |row| {
            Ok(row.get::<_, u32>(0)?.try_into()?)
        })
    }

    fn field_free_by(&self, mode: Mode, base: Base, time: i64) -> Result<Option<i64>> {
        let query = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND held_until <= ?3 ORDER BY held_until LIMIT 1";
        value(&self.db, query, params![mode.name(), base.get(), time])
    }

    fn field_to_retry(&self, mode: Mode, base: Base, time: i64) -> Result<Option<i64>> {
        let query = "SELECT id FROM fields WHERE mode = ?1 AND base = ?2 AND retry_at <= ?3 ORDER BY retry_at LIMIT 1";
        value(&self.db, query, params![mode.name(), base.get(), time])
    }

    fn hold_field(&self, id: i64, now: i64) -> Result<i64> {
        let handouts = value(&self.db, "SELECT handouts FROM fields WHERE id = ?1", [id])?.unwrap_or(0);
        let hold = "UPDATE fields SET held_until = ?2, retry_at = ?3, handouts = handouts + 1 WHERE id = ?1";
        execute(&self.db, hold, [id, now + CLAIM_SECONDS, now + retry_delay(handouts)])?;
        Ok(id)
    }

    fn why_no_work(&self, mode: Mode) -> Result<NoField> {
        let mut last = self.policy.first_base;
        for base in self.policy.bases(mode) {
            if !self.is_finished(mode, base)? {
                return Ok(NoField::Held(base));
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
