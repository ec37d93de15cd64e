//! What follows for a contributor when one of their results passes or fails.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::super::rules::Confirm;
use super::super::rules::reputation::{Penalty, SAMPLE_SIZE};
use super::super::rules::verdict::{Standing, Vote};
use super::chores::{BATCH, Chore};
use super::verdicts::Cause;
use super::{News, Store, StoredField, execute, leaders, rows, value, word};

/// A contributor's unconfirmed results whose ids are in a range.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Suspects {
    contributor: i64,
    after: i64,
    up_to: i64,
}

impl Store {
    pub(super) fn note_pass(&self, vote: &Vote) -> Result<()> {
        let contributor = vote.sender.contributor;
        if let Some(mut member) = self.member(contributor)?.filter(|it| it.reputation.passes_owed > 0) {
            member.reputation = member.reputation.after_pass(vote.id);
            self.save_member(&member)?;
        }
        Ok(())
    }

    pub(super) fn penalise(&mut self, wrong: &Vote, field: &StoredField) -> Result<()> {
        let outcome = match self.doubt(wrong)? {
            None => "That result is void",
            Some(Penalty::Neighbours) => "That result is void, with theirs since the last that was confirmed",
            Some(Penalty::All) => {
                "It is the second of their earlier results to fail, so all their unconfirmed ones are void"
            }
        };
        let name = &wrong.sender.username;
        self.news.push(News::Trouble(format!("Shown wrong: {name}, about {field}. {outcome}.")));
        Ok(())
    }

    /// `None` if no other result is touched.
    fn doubt(&self, wrong: &Vote) -> Result<Option<Penalty>> {
        let contributor = wrong.sender.contributor;
        let covers_it = |chore: &Chore| match chore {
            Chore::Void(it) => it.contributor == contributor && it.after < wrong.id && wrong.id <= it.up_to,
            _ => false,
        };
        // Where no one is checked, no result is confirmed, and a penalty would reach back to the very first.
        if self.policy.confirm == Confirm::None || self.chores()?.iter().any(|(_, chore)| covers_it(chore)) {
            return Ok(None);
        }
        let Some(mut member) = self.member(contributor)? else { return Ok(None) };
        let newest = self.newest_result()?;
        let penalty;
        (member.reputation, penalty) = member.reputation.after_failure(wrong.id, newest);
        self.save_member(&member)?;

        let mut suspects = Suspects { contributor, after: 0, up_to: newest };
        if penalty == Penalty::Neighbours {
            for passed in [Standing::Repeated, Standing::Confirmed] {
                let values = params![contributor, word(passed)?, wrong.id];
                let before =
                    "SELECT max(id) FROM submissions WHERE contributor = ?1 AND standing = ?2 AND id < ?3";
                let after =
                    "SELECT min(id) FROM submissions WHERE contributor = ?1 AND standing = ?2 AND id > ?3";
                suspects.after = suspects.after.max(value(&self.db, before, values)?.unwrap_or(0));
                suspects.up_to =
                    suspects.up_to.min(value(&self.db, after, values)?.map_or(newest, |id: i64| id - 1));
            }
        }
        self.add_chore(&Chore::Void(suspects))?;
        Ok(Some(penalty))
    }

    pub(super) fn newest_result(&self) -> Result<i64> {
        Ok(value(&self.db, "SELECT max(id) FROM submissions", [])?.unwrap_or(0))
    }

    /// Voids some of them. Returns whether any may be left.
    pub(super) fn void_some(&mut self, suspects: Suspects, now: i64) -> Result<bool> {
        let Suspects { contributor, after, up_to } = suspects;
        let query = "SELECT id, field_id, username FROM submissions
            WHERE contributor = ?1 AND standing IN ('searched', 'repeated') AND id > ?2 AND id <= ?3 LIMIT ?4";
        let found: Vec<(i64, i64, String)> =
            rows(&self.db, query, [contributor, after, up_to, BATCH], |row| Ok(row.try_into()?))?;
        for (result, field, username) in &found {
            let void = "UPDATE submissions SET standing = 'void' WHERE id = ?1 AND standing IN ('searched', 'repeated')";
            if execute(&self.db, void, [result])? > 0 {
                leaders::take_back(&self.db, username, &self.field(*field)?)?;
                self.settle(*field, Cause::Change, now)?;
            }
        }
        let is_done = found.len() < BATCH as usize;
        if is_done && self.checks_waiting(contributor)? < SAMPLE_SIZE {
            self.sample_the_rest(contributor, now)?;
        }
        Ok(!is_done)
    }

    /// Draws one from each of equal stretches of their unchecked results' ids.
    fn sample_the_rest(&mut self, contributor: i64, now: i64) -> Result<()> {
        let end = |which: &str| {
            let query = format!(
                "SELECT {which}(id) FROM submissions WHERE contributor = ?1 AND standing = 'searched'"
            );
            value::<i64>(&self.db, &query, [contributor])
        };
        let Some((first, last)) = end("min")?.zip(end("max")?) else { return Ok(()) };
        let width = ((last - first) as u64 + 1).div_ceil(SAMPLE_SIZE.into());
        let query = "SELECT field_id FROM submissions
            WHERE contributor = ?1 AND standing = 'searched' AND id >= ?2 ORDER BY id LIMIT 1";
        for stretch in (first..=last).step_by(width as usize) {
            let from = last.min(stretch + self.random.u64(..width) as i64);
            if let Some(field) = value(&self.db, query, [contributor, from])? {
                self.settle(field, Cause::Draw, now)?;
            }
        }
        Ok(())
    }
}
