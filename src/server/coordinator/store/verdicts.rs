//! Has a field judged whenever it gains or loses a result, and stores the verdict.

use anyhow::Result;
use rusqlite::params;

use super::super::answer::Answer;
use super::super::rules::Confirm;
use super::super::rules::handout::{Queue, is_left_to_members};
use super::super::rules::verdict::{Case, Need, Origin, Sender, Source, Standing, Verdict, Vote, judge};
use super::checks::Check;
use super::progress::{self, Counted};
use super::results::read_answer;
use super::{News, Store, StoredField, execute, json, leaders, read_field, read_word, rows, word};

/// Why a field is judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    NewSearch {
        is_drawn: bool,
    },
    /// One of its results has been voided, or checked in part.
    Change,
    /// It is to be searched again.
    Draw,
    /// The rules may have changed.
    Review,
}

/// A field's row.
pub struct FieldState {
    pub field: StoredField,
    pub server_answer: Option<Answer>,
    pub is_searched: bool,
    /// `None` if it is searched by the server's answer, or not at all.
    pub result: Option<i64>,
    pub is_confirmed: bool,
    /// It waits for a first result.
    is_open: bool,
}

impl FieldState {
    fn counted(&self, votes: &[Vote]) -> Option<Counted> {
        let answer = match self.result {
            _ if !self.is_searched => None,
            Some(id) => votes.iter().find(|vote| vote.id == id).map(|vote| &vote.answer),
            None => self.server_answer.as_ref(),
        };
        answer.map(|answer| Counted {
            result: self.result,
            is_confirmed: self.is_confirmed,
            bins: answer.bins.clone(),
        })
    }
}

impl Store {
    pub(super) fn field_state(&self, id: i64) -> Result<FieldState> {
        let read = |row: &rusqlite::Row| {
            Ok(FieldState {
                field: read_field(row)?,
                server_answer: json(row, "own_answer")?,
                is_searched: row.get("is_searched")?,
                result: row.get("result_id")?,
                is_confirmed: row.get("is_confirmed")?,
                is_open: row.get::<_, Option<i64>>("held_until")?.is_some(),
            })
        };
        self.db.prepare_cached("SELECT * FROM fields WHERE id = ?1")?.query_one([id], |row| Ok(read(row)))?
    }

    pub(super) fn votes(&self, field: i64) -> Result<Vec<Vote>> {
        rows(&self.db, "SELECT * FROM submissions WHERE field_id = ?1 ORDER BY id", [field], |row| {
            let origin: Option<(i64, i64)> = Option::zip(row.get("origin")?, row.get("run")?);
            let sender = Sender {
                contributor: row.get("contributor")?,
                username: row.get("username")?,
                origin: origin.map(|(key, run)| Origin { key, run }),
            };
            Ok(Vote {
                id: row.get("id")?,
                sender,
                standing: read_word(row, "standing")?,
                answer: read_answer(row)?,
                is_spot_right: row.get("is_spot_right")?,
            })
        })
    }

    pub(super) fn settle(&mut self, id: i64, cause: Cause, now: i64) -> Result<()> {
        let state = self.field_state(id)?;
        let votes = self.votes(id)?;
        let check = self.check_of(id)?;

        let is_new_search = matches!(cause, Cause::NewSearch { .. });
        let was_drawn = check.as_ref().is_some_and(|check| check.is_drawn);
        let is_drawn = match cause {
            Cause::NewSearch { is_drawn } => was_drawn || is_drawn,
            Cause::Change => was_drawn,
            Cause::Draw => true,
            Cause::Review => was_drawn && self.policy.confirm != Confirm::None,
        };
        let disputed_since = check.as_ref().filter(|it| it.queue.need == Need::Dispute).map(|it| it.since);
        let was_independent = check.as_ref().is_some_and(|check| check.queue.need == Need::Independent);
        let verdict = judge(&Case {
            votes: &votes,
            server_answer: state.server_answer.as_ref(),
            confirm: self.policy.confirm,
            is_drawn,
            wants_independent: cause == Cause::Draw || was_independent && was_drawn && is_drawn,
            may_outvote: is_new_search
                && is_left_to_members(disputed_since, self.policy.has_spare_thread, now),
            counted: state.result,
        });

        self.change_standings(&state.field, &votes, &verdict.standings, now)?;
        self.count(id, &state, &votes, &verdict, now)?;
        let has_answer = verdict.source.is_some() || verdict.need.is_some();
        if has_answer && state.is_open {
            execute(&self.db, "UPDATE fields SET held_until = NULL, retry_at = NULL WHERE id = ?1", [id])?;
        } else if !has_answer && (!state.is_open || is_new_search) {
            execute(
                &self.db,
                "UPDATE fields SET held_until = 0, retry_at = 0, handouts = 0 WHERE id = ?1",
                [id],
            )?;
        }

        let Some(need) = verdict.need else {
            return if check.is_some() { self.drop_check(id) } else { Ok(()) };
        };
        let judged = |is_wanted: fn(Standing) -> bool| {
            Vec::from_iter(
                votes.iter().zip(&verdict.standings).filter(|(_, it)| is_wanted(**it)).map(|(vote, _)| vote),
            )
        };
        let standing = judged(Standing::stands);
        let wrong = judged(|it| it == Standing::Wrong);
        if need == Need::Dispute && disputed_since.is_none() {
            self.news
                .push(News::of_dispute(&state.field, standing.iter().map(|vote| &*vote.sender.username)));
        }
        let since = check.as_ref().filter(|it| it.queue.need == need).map_or(now, |it| it.since);
        let wanted = check_for(&state.field, need, &standing, &wrong, is_drawn, since);
        // Otherwise whoever holds it keeps it.
        if is_new_search || check.is_none_or(|it| it.queue != wanted.queue || it.is_drawn != wanted.is_drawn)
        {
            self.queue_check(id, &state.field, &wanted, now)?;
        }
        Ok(())
    }

    /// A contributor passes or fails once for a field, however many of its results are theirs.
    fn change_standings(
        &mut self,
        field: &StoredField,
        votes: &[Vote],
        standings: &[Standing],
        now: i64,
    ) -> Result<()> {
        let mut passed: Vec<&Vote> = Vec::new();
        let mut failed: Vec<&Vote> = Vec::new();
        for (vote, &standing) in
            votes.iter().zip(standings).filter(|(vote, standing)| vote.standing != **standing)
        {
            let Sender { contributor, username, .. } = &vote.sender;
            execute(
                &self.db,
                "UPDATE submissions SET standing = ?2 WHERE id = ?1",
                params![vote.id, word(standing)?],
            )?;
            if standing == Standing::Wrong {
                leaders::take_back(&self.db, username, field)?;
                if failed.iter().all(|other| other.sender.contributor != *contributor) {
                    failed.push(vote);
                }
            } else if vote.standing == Standing::Wrong {
                leaders::credit(&self.db, username, field, now)?;
                self.news.push(News::Trouble(format!(
                    "Cleared by the server's own search: {username}, about {field}."
                )));
            }
            if standing.has_passed() && !vote.standing.has_passed() {
                // Their latest is the one that can count.
                passed.retain(|other| other.sender.contributor != *contributor);
                passed.push(vote);
            }
        }
        for vote in passed {
            self.note_pass(vote)?;
        }
        failed.into_iter().try_for_each(|vote| self.penalise(vote, field))
    }

    /// Brings the base's progress into line with the verdict.
    fn count(&self, id: i64, state: &FieldState, votes: &[Vote], verdict: &Verdict, now: i64) -> Result<()> {
        let counted = |result, answer: &Answer| Counted {
            result,
            is_confirmed: verdict.is_confirmed,
            bins: answer.bins.clone(),
        };
        let after = match verdict.source {
            Some(Source::Vote(index)) => Some(counted(Some(votes[index].id), &votes[index].answer)),
            Some(Source::Server) => state.server_answer.as_ref().map(|answer| counted(None, answer)),
            None => None,
        };
        self.recount(id, &state.field, state.counted(votes), after, now)
    }

    /// Before the server's answer is replaced, as when two servers have searched one field.
    pub(super) fn uncount_own_answer(&self, id: i64, field: &StoredField, now: i64) -> Result<()> {
        let by_server = self.field_state(id)?.counted(&[]);
        self.recount(id, field, by_server, None, now)
    }

    fn recount(
        &self,
        id: i64,
        field: &StoredField,
        before: Option<Counted>,
        after: Option<Counted>,
        now: i64,
    ) -> Result<()> {
        if before == after {
            return Ok(());
        }
        let result = after.as_ref().and_then(|it| it.result);
        let is_confirmed = after.as_ref().is_some_and(|it| it.is_confirmed);
        let update = "UPDATE fields SET is_searched = ?2, result_id = ?3, is_confirmed = ?4 WHERE id = ?1";
        execute(&self.db, update, params![id, after.is_some(), result, is_confirmed])?;
        if after.is_none() {
            self.reopen_base(field.mode, field.base)?;
        }
        progress::change(&self.db, field, before, after, now)
    }
}

/// A field that needs a check has a result that stands.
fn check_for(
    field: &StoredField,
    need: Need,
    standing: &[&Vote],
    wrong: &[&Vote],
    is_drawn: bool,
    since: i64,
) -> Check {
    let (tallied, untallied): (Vec<&Vote>, Vec<&Vote>) =
        standing.iter().partition(|vote| vote.answer.has_tally());
    let parties = |votes: &[&Vote]| {
        let mut parties = Vec::from_iter(votes.iter().map(|vote| vote.sender.party()));
        parties.sort_unstable();
        parties
    };
    let bulk = if field.layout.is_some() { 1 << field.count().max(1).ilog2() } else { 0 };
    Check {
        queue: Queue {
            need,
            tallied: parties(&tallied),
            untallied: parties(&untallied),
            wrong: parties(wrong),
            bulk,
        },
        contributor: tallied.first().unwrap_or(&standing[0]).sender.contributor,
        // Whichever result outlasts a dispute has yet to be confirmed. One with no tally needs no drawing.
        is_drawn: need == Need::Dispute || is_drawn && need != Need::Tally,
        since,
    }
}
