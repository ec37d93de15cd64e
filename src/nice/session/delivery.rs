//! Follows a claimed field: keeps its finds as they come, and takes its result to the server.

use super::SessionError;
use super::{PendingClaim, Session};
use crate::api::{is_ban, is_refusal};
use crate::midout::wire::may_be_refusal;
use crate::{AcceptedField, Find, KeptFind, Search, Tally};
use lendwatt_client::FailedRequest;
use lendwatt_client::{Event, Proof, RequestError, Stage};

/// The public server answers 500 to any list with a number this large, for ever.
const TOO_LARGE_TO_LIST: u128 = 1 << 64;
/// It may also be any server's passing trouble, so one 500 is not enough to tell.
const TRIES_WITH_A_LARGE_NUMBER: u32 = 3;

enum Ending {
    Accepted(Tally),
    Unfinished,
    /// The findings fail the checks that a server would make.
    Unsound(crate::Flaw),
    TooLarge(Find),
}

impl<'a, W: Search> Session<'a, W> {
    pub(super) async fn deliver(&self, pending: PendingClaim<'a, W>) {
        let lane = &self.throttle.submits;
        let mut kept = Vec::new();
        let mut server_errors = 0;
        let mut was_turned_away = false;
        self.follow(&pending, &mut kept).await;
        let submit = async || {
            // A result is stored before it queues, and asked for afresh when its turn has come.
            if self.outbox.result(&pending).await.is_none() {
                return Ok(Ending::Unfinished);
            }
            let turn = self.turn(lane).await;
            if let Some(error) = lane.given_up() {
                return Err(error);
            }
            let Some(findings) = self.outbox.result(&pending).await else { return Ok(Ending::Unfinished) };
            // Every batch has been verified. This guards how they were put together.
            if let Err(why) = pending.work.verify(&findings, false) {
                return Ok(Ending::Unsound(why));
            }
            let tally = W::tally(&findings);
            let Some(sent) =
                self.run.unless_leaving(self.api.submit(&pending.claim, &pending.work, &findings)).await
            else {
                return Ok(Ending::Unfinished);
            };
            self.end_turn(turn, sent.as_ref().err().filter(|error| !is_refusal(&pending.work, error)));
            let Err(error) = sent else { return Ok(Ending::Accepted(tally)) };
            if pending.work.midout().is_some() && may_be_refusal(&error) && !was_turned_away {
                was_turned_away = true;
                self.avoid_midout();
            }
            if error.status == Some(500) {
                server_errors += 1;
            }
            match tally.listed.iter().find(|find| find.number >= TOO_LARGE_TO_LIST) {
                Some(&find) if server_errors == TRIES_WITH_A_LARGE_NUMBER => Ok(Ending::TooLarge(find)),
                _ => Err(error),
            }
        };
        let is_final = |error: &RequestError| {
            let is_ending = matches!(self.run.stage(), Stage::Finishing | Stage::Stopped);
            let is_wrong_setting = !error.may_pass && is_ending && !self.run.has_reached_server();
            is_refusal(&pending.work, error) || is_wrong_setting || lane.given_up().is_some()
        };
        let ending = self.run.keep_trying(lane.what, is_final, submit).await;
        // Storage may have failed before, or the field may have been searched again.
        self.keep_finds(&pending, &mut kept).await;
        self.conclude(pending, ending);
    }

    /// Returns when the field is finished, or never will be.
    pub(super) async fn follow(&self, pending: &PendingClaim<'a, W>, kept: &mut Vec<Find>) {
        loop {
            let listed = self.keep_finds(pending, kept).await;
            if !pending.job.changes_so(|findings| W::listed(findings).len() != listed).await {
                return;
            }
        }
    }

    /// Returns how many the field has so far.
    async fn keep_finds(&self, pending: &PendingClaim<'a, W>, kept: &mut Vec<Find>) -> usize {
        let base = pending.work.bounds().0;
        let listed = W::listed(&pending.job.findings_so_far()).to_vec();
        for find in &listed {
            let record = KeptFind::new(base, find);
            if record.is_nice() && self.progress.borrow_mut().note_nice(&record) {
                self.run.engine.notify(format!("{} is a nice number in base {base}!", find.number));
            }
        }
        for find in &listed {
            if !kept.contains(find) {
                if !KeptFind::new(base, find).keep(self.storage).await {
                    break;
                }
                kept.push(*find);
            }
        }
        listed.len()
    }

    fn conclude(&self, pending: PendingClaim<'a, W>, ending: Result<Ending, RequestError>) {
        let engine = self.run.engine;
        let field = pending.work.clone();
        let (base, _) = field.bounds();
        match ending {
            Ok(Ending::Accepted(tally)) => {
                self.progress.borrow_mut().accept(base, &tally);
                self.run.count_accepted();
                if field.size() == 0 {
                    self.run.count_ruled_out(field.count());
                }
                self.outbox.note_accepted(pending, field.count());
                if field.midout().is_some() {
                    self.midout.note_accepted();
                }
                (self.emit)(Event::Accepted(AcceptedField::new(field.describe(), &tally)));
            }
            Ok(Ending::Unfinished) => self.outbox.save_soon(),
            Ok(Ending::Unsound(why)) => {
                self.outbox.delete(pending);
                self.fail(SessionError::Unsound { field: field.to_string(), flaw: why });
            }
            Ok(Ending::TooLarge(Find { number, num_uniques })) => {
                self.outbox.set_aside(pending);
                engine.notify(format!(
                    "The server answers 500 to the result that lists {number}, with {num_uniques} uniques in base {base}. \
                     It may be unable to store a number of 2^64 or more, so tell its operator. The result and the \
                     number are kept, and the next run will try again."
                ));
            }
            Err(error) if is_ban(&error) => self.keep_until_unbanned(pending),
            Err(error) if is_refusal(&field, &error) => self.keep_refused(pending, error),
            Err(error) => {
                self.outbox.set_aside(pending);
                self.fail(SessionError::Unsent(FailedRequest { what: self.throttle.submits.what, error }));
            }
        }
    }

    /// Nothing is wrong with the result, so it is kept however long the ban lasts.
    fn keep_until_unbanned(&self, pending: PendingClaim<'a, W>) {
        let name = pending.claim.username.clone();
        self.outbox.set_aside(pending);
        if name == self.api.username {
            self.fail(SessionError::Banned(name));
        } else {
            self.run.engine.notify(SessionError::Banned(name).to_string());
        }
    }

    fn keep_refused(&self, pending: PendingClaim<'a, W>, error: RequestError) {
        let engine = self.run.engine;
        let field = pending.work.to_string();
        let is_inherited = pending.is_inherited;
        // The public server also answers 400 while its database is in trouble, so that proves nothing.
        let is_hopeless = self.run.proof() < Proof::ResultAccepted && error.status != Some(400);
        let is_midout = pending.work.midout().is_some();
        if !self.outbox.keep_refused(pending) {
            return engine.notify(format!(
                "The result for {field} has been refused for 30 days, and is deleted: {error}."
            ));
        }
        let why = SessionError::Refused {
            field,
            refusal: FailedRequest { what: self.throttle.submits.what, error },
        };
        // A server that has been reset knows no old claim, and may well take new ones.
        if is_inherited {
            return engine.notify(why.to_string());
        }
        if self.plan.fields.is_some() {
            return self.fail(why);
        }
        engine.notify(why.to_string());
        if is_midout {
            return self.avoid_midout();
        }
        self.progress.borrow_mut().note_refusal();
        if is_hopeless && self.progress.borrow().rest_after_refusals().is_some() {
            self.fail(SessionError::KeepsRefusing);
        }
    }

    fn fail(&self, why: SessionError) {
        if self.run.stage() == Stage::Stopped {
            self.run.engine.notify(why.to_string());
        } else {
            self.failure.send_modify(|failure| _ = failure.get_or_insert(why));
        }
    }
}
