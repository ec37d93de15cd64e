//! Taking results in.

use anyhow::Result;

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::super::answer::Answer;
use super::super::names;
use super::super::rules::Confirm;
use super::super::rules::reputation::ONE_IN;
use super::super::rules::verdict::Sender;
use super::super::stored_field::Spot;
use super::members::Member;
use super::verdicts::Cause;
use super::{FieldMode, News, Store, StoredField, execute, exists, first_row, json, leaders, value};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub claim: i64,
    pub sender: Sender,
    pub version: String,
    pub answer: Answer,
    #[serde(default)]
    pub spot: Option<Spot>,
}

#[derive(Debug, PartialEq)]
pub enum Recorded {
    /// Now or before.
    Kept,
    /// The claim has another result.
    Different,
    NotTheirs,
    /// It is withheld until the ban is lifted.
    Banned,
    /// It must be sent again in this many seconds. A client with no secret can be slowed down only here.
    Slowed(i64),
    /// The claim was lost in a restore, and its numbers have since been cut into other fields.
    Overlaps,
}

impl Store {
    /// A claim stays good after it has expired, since late work is still work, and after a restore has lost it.
    pub fn claimed_field(&self, claim: i64, stated: Option<StoredField>) -> Result<Option<StoredField>> {
        if let Some(id) = value(&self.db, "SELECT field_id FROM claims WHERE id = ?1", [claim])? {
            return self.field(id).map(Some);
        }
        if let Some(field) = self.field_in_journal(claim)? {
            return Ok(Some(field));
        }
        match stated {
            Some(field) if self.may_have_been_lost(claim, &field)? => Ok(Some(field)),
            _ => Ok(None),
        }
    }

    /// The client's word is taken only for a claim that an earlier run on this database could have made.
    fn may_have_been_lost(&self, claim: i64, field: &StoredField) -> Result<bool> {
        let StoredField { mode, base, range, .. } = field;
        let is_in_a_gap = claim < self.first_claim && self.is_older_than(claim)?;
        let is_in_course = self.policy.bases(*mode).any(|it| it == *base) && self.has_fields(*mode, *base)?;
        let is_wanted = is_in_course || self.is_begun(*mode, *base)?;
        let query = "SELECT 1 FROM fields WHERE mode = ?1 AND base = ?2 AND start = ?3 AND is_searched";
        let is_searched = exists(&self.db, query, params![mode.name(), base.get(), range.start.to_string()])?;
        Ok(is_in_a_gap
            && is_wanted
            && !is_searched
            && field.size() <= field.new_size(self.policy, f64::MAX).into())
    }

    /// Keeps a claim's first result. `field` is what [`Self::claimed_field`] gave.
    pub fn record(&mut self, entry: &Entry, field: &StoredField, now: i64) -> Result<Recorded> {
        self.whole(|store| {
            // Each has been worked out again, so it stands whatever becomes of the result.
            store.keep_finds(field, &entry.answer, &entry.sender.username, now)?;
            if !store.recover_claim(entry.claim, field, now)? {
                return Ok(Recorded::Overlaps);
            }
            let owner: Option<i64> =
                value(&store.db, "SELECT contributor FROM claims WHERE id = ?1", [entry.claim])?;
            if owner.is_some_and(|owner| owner != entry.sender.contributor) {
                return Ok(Recorded::NotTheirs);
            }
            if let Some(kept) = store.answer_to(entry.claim)? {
                return Ok(if kept.agrees_with(&entry.answer) {
                    Recorded::Kept
                } else {
                    Recorded::Different
                });
            }
            if entry.sender.origin.is_some()
                && let Some(seconds) = store
                    .member(entry.sender.contributor)?
                    .and_then(|it| it.pause_left(store.policy.confirm, now))
            {
                return Ok(Recorded::Slowed(seconds));
            }
            execute(&store.db, "UPDATE claims SET is_open = 0 WHERE id = ?1", [entry.claim])?;
            if store.is_banned(&entry.sender.username)? {
                store.withhold(entry, now)?;
                return Ok(Recorded::Banned);
            }
            store.add(entry, now)?;
            Ok(Recorded::Kept)
        })
    }

    /// Returns whether the database now has the claim.
    fn recover_claim(&self, claim: i64, field: &StoredField, now: i64) -> Result<bool> {
        if exists(&self.db, "SELECT 1 FROM claims WHERE id = ?1", [claim])? {
            return Ok(true);
        }
        let Some(id) = self.find_or_cut(field)? else { return Ok(false) };
        execute(
            &self.db,
            "INSERT INTO claims (id, field_id, claimed_at) VALUES (?1, ?2, ?3)",
            [claim, id, now],
        )?;
        Ok(true)
    }

    pub(super) fn answer_to(&self, claim: i64) -> Result<Option<Answer>> {
        first_row(&self.db, "SELECT * FROM submissions WHERE claim_id = ?1", [claim], read_answer)
    }

    /// The id of a claim's result, and whether that was its field's first.
    pub fn place_of_result(&self, claim: i64) -> Result<Option<(i64, bool)>> {
        let query = "SELECT id, id = (SELECT min(id) FROM submissions WHERE field_id = own.field_id)
            FROM submissions AS own WHERE claim_id = ?1";
        first_row(&self.db, query, [claim], |row| Ok(row.try_into()?))
    }

    pub(super) fn add(&mut self, entry: &Entry, now: i64) -> Result<()> {
        let Entry { claim, sender, version, answer, spot } = entry;
        let query = "SELECT field_id FROM claims WHERE id = ?1";
        let id: i64 = self.db.prepare_cached(query)?.query_one([claim], |row| row.get(0))?;
        let field = self.field(id)?;
        let insert =
            "INSERT INTO submissions (claim_id, field_id, username, client_version, contributor, origin, run,
                bins, numbers, witnesses, submitted_at, midout, spot)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)";
        let values = params![
            claim,
            id,
            sender.username,
            version,
            sender.contributor,
            sender.origin.map(|origin| origin.key),
            sender.origin.map(|origin| origin.run),
            serde_json::to_string(&answer.bins)?,
            serde_json::to_string(&answer.numbers)?,
            answer.witnesses.as_ref().map(serde_json::to_string).transpose()?,
            now,
            answer.midout.as_ref().map(serde_json::to_string).transpose()?,
            spot.as_ref().map(serde_json::to_string).transpose()?
        ];
        execute(&self.db, insert, values)?;
        self.close_in_journal(*claim)?;
        leaders::credit(&self.db, &sender.username, &field, now)?;

        let member = self.note_result(entry, field.mode, now)?;
        let waiting = self.checks_waiting(member.id)?;
        let is_drawn =
            member.reputation.draws_check(self.policy.confirm, waiting, self.random.u32(..ONE_IN) == 0);
        self.settle(id, Cause::NewSearch { is_drawn }, now)?;
        self.announce_finished_bases()
    }

    fn note_result(
        &mut self,
        Entry { sender, answer, .. }: &Entry,
        mode: FieldMode,
        now: i64,
    ) -> Result<Member> {
        let mut member =
            self.member(sender.contributor)?.unwrap_or(Member::new(sender.contributor, sender.party()));
        member.username = Some(sender.username.clone());
        member.seen_at = now;
        if sender.origin.is_some() {
            member.served_at = now;
        }
        if mode == FieldMode::NiceOnly {
            if member.sends_tally && !answer.has_tally() && self.policy.confirm != Confirm::None {
                self.news.push(News::Trouble(format!(
                    "No tally comes with the nice-only results of {}, so they finish no field. --confirm none trusts them.",
                    sender.username
                )));
            }
            member.sends_tally = answer.has_tally();
        }
        self.save_member(&member)?;
        Ok(member)
    }

    pub fn record_own_answer(&mut self, id: i64, answer: &Answer, now: i64) -> Result<()> {
        self.whole(|store| {
            let field = store.field(id)?;
            store.uncount_own_answer(id, &field, now)?;
            let update = "UPDATE fields SET own_answer = ?2, own_answer_at = ?3 WHERE id = ?1";
            execute(&store.db, update, params![id, serde_json::to_string(answer)?, now])?;
            store.keep_finds(&field, answer, names::SERVER, now)?;
            store.settle(id, Cause::NewSearch { is_drawn: false }, now)?;
            store.announce_finished_bases()
        })
    }

    pub(super) fn keep_finds(
        &mut self,
        field: &StoredField,
        answer: &Answer,
        username: &str,
        now: i64,
    ) -> Result<()> {
        let StoredField { mode, base, .. } = field;
        for find in &answer.numbers {
            let values =
                params![mode.public().name(), base.get(), find.number, find.num_uniques, username, now];
            if execute(&self.db, "INSERT OR IGNORE INTO finds VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values)? > 0 {
                self.news.push(News::of_find(*base, find, username));
            }
        }
        Ok(())
    }
}

pub fn read_answer(row: &Row) -> Result<Answer> {
    Ok(Answer {
        bins: json(row, "bins")?,
        numbers: json(row, "numbers")?,
        witnesses: json(row, "witnesses")?,
        midout: json(row, "midout")?,
    })
}
