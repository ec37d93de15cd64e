//! Decides which of a field's results stand, whenever it gains or loses one.

use anyhow::Result;
use rusqlite::params;

use super::super::answer::Answer;
use super::progress::{self, Counted};
use super::{News, Store, StoredField, execute, json, leaders, rows, value};
use lendwatt_nice::wire::CLAIM_SECONDS;

/// After being shown wrong, a contributor's results are all searched again until this many have been confirmed.
const PASSES_OWED: i64 = 10;

struct Vote {
    id: i64,
    username: String,
    contributor: i64,
    origin: i64,
    is_confirmed: bool,
    answer: Answer,
}

/// How many contributors have an answer that confirms this one.
fn support(votes: &[Vote], answer: &Answer) -> usize {
    let mut contributors =
        Vec::from_iter(votes.iter().filter(|vote| vote.answer.confirms(answer)).map(|vote| vote.contributor));
    contributors.sort_unstable();
    contributors.dedup();
    contributors.len()
}

/// Every listed number has been worked out again, so an answer that lacks one is wrong, however many share it.
fn majority(votes: &[Vote]) -> Option<&Answer> {
    let answers = || votes.iter().map(|vote| &vote.answer);
    answers().find(|answer| {
        let has_every_find =
            answers().flat_map(|other| &other.numbers).all(|find| answer.numbers.contains(find));
        let rivals = answers().filter(|other| !other.agrees_with(answer)).map(|other| support(votes, other));
        has_every_find && support(votes, answer) > rivals.fold(1, usize::max)
    })
}

impl Store {
    /// One wrong result voids its contributor's unconfirmed others, whose fields must then be judged too.
    pub(super) fn settle(&mut self, field: i64, now: i64) -> Result<()> {
        let mut fields = vec![field];
        while let Some(id) = fields.pop() {
            let field = self.field(id)?;
            for wrong in self.judge(id, &field, now)? {
                execute(
                    &self.db,
                    "UPDATE contributors SET passes_owed = ?2 WHERE id = ?1",
                    [wrong.contributor, PASSES_OWED],
                )?;
                let query = "SELECT id, field_id, username FROM submissions WHERE contributor = ?1 AND standing = 'searched'";
                let others: Vec<(i64, i64, String)> =
                    rows(&self.db, query, [wrong.contributor], |row| Ok(row.try_into()?))?;
                for (result, field, username) in &others {
                    self.void(*result, username, &self.field(*field)?)?;
                    fields.push(*field);
                }
                let (name, others) = (wrong.username, others.len());
                self.news.push(News::Trouble(format!("Shown wrong: {name}, about {field}. That result and {others} unconfirmed others are void.")));
            }
            if fields.is_empty()
                && progress::note_if_finished(&self.db, field.mode, field.base, || {
                    self.has_checks(field.mode, field.base)
                })?
            {
                self.news.push(News::Finished(format!(
                    "Base {} is finished, in the {} mode.",
                    field.base,
                    field.mode.name()
                )));
            }
        }
        Ok(())
    }

    fn void(&self, result: i64, username: &str, field: &StoredField) -> Result<()> {
        execute(&self.db, "UPDATE submissions SET standing = 'void' WHERE id = ?1", [result])?;
        leaders::take_back(&self.db, username, field)
    }

    /// Gives the results that it has found wrong, and has voided.
    fn judge(&mut self, id: i64, field: &StoredField, now: i64) -> Result<Vec<Vote>> {
        let votes = rows(
            &self.db,
            "SELECT * FROM submissions WHERE field_id = ?1 AND standing != 'void' ORDER BY id",
            [id],
            |row| {
                let id: i64 = row.get("id")?;
                // In format version 1, each result counts as a contributor of its own.
                let [contributor, origin] =
                    ["contributor", "origin"].map(|column| row.get(column).unwrap_or(id));
                let is_confirmed = row.get_ref("standing")?.as_str()? == "confirmed";
                Ok(Vote {
                    id,
                    username: row.get("username")?,
                    contributor,
                    origin,
                    is_confirmed,
                    answer: Answer::read(row)?,
                })
            },
        )?;
        let own: Option<Answer> =
            rows(&self.db, "SELECT own_answer FROM fields WHERE id = ?1", [id], |row| {
                json(row, "own_answer")
            })?
            .pop()
            .flatten();
        let was_disputed =
            value(&self.db, "SELECT is_dispute FROM checks WHERE field_id = ?1", [id])? == Some(true);
        // Two who agree may be one person, so they never outvote a third without a further search.
        let truth = own.clone().or_else(|| majority(&votes).filter(|_| was_disputed).cloned());
        let (standing, wrong): (Vec<_>, Vec<_>) =
            votes.into_iter().partition(|vote| truth.as_ref().is_none_or(|it| it.agrees_with(&vote.answer)));
        wrong.iter().try_for_each(|vote| self.void(vote.id, &vote.username, field))?;

        let is_disputed = truth.is_none()
            && standing
                .iter()
                .any(|vote| standing.iter().any(|other| !vote.answer.agrees_with(&other.answer)));
        let is_confirmed = |vote: &&Vote| {
            !is_disputed
                && (own.as_ref().is_some_and(|own| own.confirms(&vote.answer))
                    || support(&standing, &vote.answer) > 1)
        };
        for vote in standing.iter().filter(is_confirmed).filter(|vote| !vote.is_confirmed) {
            execute(&self.db, "UPDATE submissions SET standing = 'confirmed' WHERE id = ?1", [vote.id])?;
            execute(
                &self.db,
                "UPDATE contributors SET passes_owed = max(passes_owed - 1, 0) WHERE id = ?1",
                [vote.contributor],
            )?;
        }
        if is_disputed {
            self.open_dispute(id, field, &standing, was_disputed, now)?;
        } else if own.is_some()
            || standing
                .first()
                .is_none_or(|first| standing.iter().any(|vote| vote.contributor != first.contributor))
        {
            execute(&self.db, "DELETE FROM checks WHERE field_id = ?1", [id])?;
        } else if was_disputed {
            execute(&self.db, "UPDATE checks SET is_dispute = 0, held_until = 0 WHERE field_id = ?1", [id])?;
        }
        let confirmed = standing.iter().find(is_confirmed);
        self.count(id, field, confirmed.or(standing.first()), confirmed.is_some(), now).map(|()| wrong)
    }

    /// The server's own thread, which no one can impersonate, gets the first hour to settle it.
    fn open_dispute(
        &mut self,
        id: i64,
        field: &StoredField,
        votes: &[Vote],
        was_disputed: bool,
        now: i64,
    ) -> Result<()> {
        let held_until = if self.has_spare_thread && !was_disputed { now + CLAIM_SECONDS } else { 0 };
        let values = params![
            id,
            field.mode.name(),
            field.base.get(),
            votes[0].contributor,
            votes[0].origin,
            held_until
        ];
        execute(&self.db, "REPLACE INTO checks VALUES (?1, ?2, ?3, ?4, ?5, ?6, 1)", values)?;
        let names = Vec::from_iter(votes.iter().map(|vote| vote.username.as_str())).join(" and ");
        self.news.push(News::Trouble(format!(
            "Results disagree about {field}, from {names}. It will be searched again."
        )));
        Ok(())
    }

    /// Has the base's progress count this result for the field. With none, the field is handed out again.
    fn count(
        &self,
        id: i64,
        field: &StoredField,
        result: Option<&Vote>,
        is_confirmed: bool,
        now: i64,
    ) -> Result<()> {
        let query = "SELECT result_id, is_confirmed, bins FROM fields JOIN submissions ON submissions.id = result_id WHERE fields.id = ?1";
        let before = rows(&self.db, query, [id], |row| {
            Ok(Counted { result: row.get(0)?, is_confirmed: row.get(1)?, bins: json(row, "bins")? })
        })?
        .pop();
        let after =
            result.map(|vote| Counted { result: vote.id, is_confirmed, bins: vote.answer.bins.clone() });
        if before != after {
            let update = "UPDATE fields SET result_id = ?2, is_confirmed = ?3, held_until = iif(?2 IS NULL, 0, NULL), handouts = 0 WHERE id = ?1";
            execute(&self.db, update, params![id, result.map(|vote| vote.id), is_confirmed])?;
            progress::change(&self.db, field, before, after, now)?;
        }
        Ok(())
    }
}
