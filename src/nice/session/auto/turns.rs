//! Gives the two sessions their turns at the devices.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join;

use super::super::claims::AFTER_AN_EMPTY_FIELD;
use super::super::no_work::{COSTLY_POLL_INTERVAL, POLL_INTERVAL};
use super::super::{Allowed, SessionError};
use super::report::{AutoStatus, Report};
use super::side::Side;
use super::timer::Timer;
use crate::api::Offer;
use crate::cut::NiceOnlyField;
use crate::{Mode, NoWork, Span};
use lendwatt_client::{Command, Stage};
use lendwatt_engine::{Work, until};

const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// Nice-only claims may fail, or bring nothing to search, while detailed ones would.
const LONGEST_IDLE: Duration = Duration::from_secs(30);

pub struct Turns<'s, 'a> {
    nice_only: Side<'s, 'a, NiceOnlyField>,
    detailed: Side<'s, 'a, Span>,
    timer: &'s Timer<'s, 'a>,
    report: &'s Report<'s>,
    /// Against the server's known field, which the detailed search needs once.
    is_checked: Cell<bool>,
}

impl<'s, 'a> Turns<'s, 'a> {
    pub fn new(
        nice_only: Side<'s, 'a, NiceOnlyField>,
        detailed: Side<'s, 'a, Span>,
        timer: &'s Timer<'s, 'a>,
        report: &'s Report<'s>,
    ) -> Self {
        Self { nice_only, detailed, timer, report, is_checked: Cell::default() }
    }

    /// The work of both sessions. If the detailed one loses its devices, it has said so.
    pub async fn work(self) -> Result<(), SessionError> {
        tokio::select! {
            biased;
            () = self.detailed.session.run.stopped() => Ok(()),
            result = self.work_and_finish() => result,
        }
    }

    async fn work_and_finish(&self) -> Result<(), SessionError> {
        let (nice_only, detailed) = (self.nice_only.session, self.detailed.session);
        until(&nice_only.has_inherited, |&has| has).await;
        until(&detailed.has_inherited, |&has| has).await;
        self.timer.recall().await;
        let mut is_told_to_finish = false;
        let mut result = tokio::select! {
            biased;
            () = nice_only.told_to_finish() => {
                is_told_to_finish = true;
                Ok(())
            }
            () = self.nice_only.inherit_until_failure() => Ok(()),
            () = self.detailed.inherit_until_failure() => Ok(()),
            result = Box::pin(self.take_turns()) => result,
            never = detailed.watch_for_long_fields() => never,
        };
        self.enter(Stage::Finishing);
        join(self.nice_only.all_searched(), self.detailed.all_searched()).await;
        if is_told_to_finish {
            result = self.search_kept_fields().await;
        }
        let (of_nice_only, of_detailed) = join(nice_only.outcome(), detailed.outcome()).await;
        of_nice_only.and(of_detailed).and(result)
    }

    fn enter(&self, stage: Stage) {
        self.nice_only.session.run.enter(stage);
        self.detailed.session.run.enter(stage);
    }

    fn fields_taken(&self) -> u64 {
        self.nice_only.session.fields_taken.get() + self.detailed.session.fields_taken.get()
    }

    /// Of those that the plan allows.
    fn fields_left(&self) -> u64 {
        self.detailed
            .session
            .plan
            .fields
            .map_or(u64::MAX, |planned| planned.saturating_sub(self.fields_taken()))
    }

    /// Returns on failure, at the end of the work, or when the planned fields have been searched.
    async fn take_turns(&self) -> Result<(), SessionError> {
        self.nice_only.session.run.engine.opened_device().await;
        self.enter(Stage::Working);
        // How many fields had been taken when the detailed work last ran out.
        let mut taken_at_end = None;
        loop {
            self.search_kept_fields().await?;
            if self.fields_left() > 0 {
                self.search_nice_only(taken_at_end.is_some()).await?;
            }
            if self.fields_left() == 0 {
                return Ok(());
            }
            if self.detailed.session.has_kept_fields() || self.nice_only.session.has_kept_fields() {
                continue;
            }
            match self.search_detailed().await {
                Err(why) if self.detailed.session.plan.until_done && why.is_end_of_work() => {
                    // Both modes have been asked since, in vain.
                    if taken_at_end.replace(self.fields_taken()) == Some(self.fields_taken()) {
                        self.tell_of_end();
                        return Ok(());
                    }
                }
                result => {
                    taken_at_end = None;
                    result?;
                }
            }
            self.detailed.all_searched().await;
        }
    }

    fn tell_of_end(&self) {
        let notice = match self.timer.field_seconds().too_long() {
            Some(_) => "The server has no more work that suits this machine.",
            None => "The server has no more work.",
        };
        self.nice_only.session.run.engine.notify(notice.into());
    }

    async fn search_kept_fields(&self) -> Result<(), SessionError> {
        if self.detailed.session.has_kept_fields() && self.fields_left() > 0 {
            self.report.set_turn(AutoStatus::fields_in_hand(Mode::Detailed));
            self.check_device().await?;
            self.detailed.take_kept_fields(self.fields_left());
            self.detailed.all_searched().await;
        }
        if self.nice_only.session.has_kept_fields() && self.fields_left() > 0 {
            self.report.set_turn(AutoStatus::fields_in_hand(Mode::NiceOnly));
            self.nice_only.session.time_next_field().await;
            self.nice_only.take_kept_fields(self.fields_left());
            self.nice_only.all_searched().await;
        }
        Ok(())
    }

    async fn check_device(&self) -> Result<(), SessionError> {
        let session = self.detailed.session;
        if !self.is_checked.get() {
            let stage = session.run.stage();
            Box::pin(session.validate()).await?;
            session.run.enter(stage);
            self.is_checked.set(true);
        }
        Ok(())
    }

    /// With `is_all_that_is_left`, it waits for fields that others hold.
    async fn search_nice_only(&self, is_all_that_is_left: bool) -> Result<(), SessionError> {
        self.report.set_turn(AutoStatus::suits());
        if self.timer.needs_trial() {
            self.timer.try_public_fields().await;
        }
        self.nice_only.adopt_identity_of(&self.detailed);
        loop {
            let allowed = self.timer.field_seconds().allowed();
            let end_of_turn = self.nice_only_runs_out(is_all_that_is_left);
            let result = self.nice_only.claim_until(allowed, async { Ok(()) }, end_of_turn).await;
            // Any other fault of the server's, the detailed claims will meet and report.
            if let Err(why @ SessionError::Banned(_)) = result {
                return Err(why);
            }
            // If the one planned field has been given up, the server may yet have one of the other cut.
            let has_given_up = self.timer.field_seconds().allowed() != allowed;
            if !(has_given_up && self.fields_left() == 1) {
                break;
            }
        }
        self.nice_only.all_searched().await;
        Ok(())
    }

    async fn nice_only_runs_out(&self, waits_for_held_fields: bool) {
        let session = self.nice_only.session;
        let mut idle = Duration::ZERO;
        let mut taken = session.fields_with_work.get();
        while !self.detailed.session.has_kept_fields() && idle < LONGEST_IDLE {
            let shortage = session.shortage.get().filter(|shortage| shortage.is_resting);
            let has_taken_more = session.fields_with_work.get() != taken;
            taken = session.fields_with_work.get();
            idle = match shortage.map(|shortage| shortage.why) {
                _ if has_taken_more || self.nice_only.is_searching() => Duration::ZERO,
                _ if session.allowed.get() == Allowed::NONE => return,
                Some(NoWork::Held) if waits_for_held_fields => Duration::ZERO,
                // The results that are on their way may free more fields.
                Some(NoWork::Held) if self.nice_only.holds_fields() => idle + LOOK_INTERVAL,
                Some(_) => return,
                None => idle + LOOK_INTERVAL,
            };
            self.wait(LOOK_INTERVAL).await;
        }
    }

    async fn search_detailed(&self) -> Result<(), SessionError> {
        self.explain_detailed_turn();
        self.detailed.adopt_identity_of(&self.nice_only);
        let end_of_turn = async {
            if self.detailed.session.plan.fields.is_some() {
                std::future::pending::<()>().await;
            }
            tokio::select! {
                biased;
                () = self.poll_for_nice_only() => {}
                () = self.nice_only_field_is_inherited() => {}
            }
            self.report.set_turn(AutoStatus::fields_in_hand(Mode::Detailed));
        };
        let result = self.detailed.claim_until(Allowed::ALL, self.check_device(), end_of_turn).await;
        // The turn may have ended during the check.
        self.detailed.session.run.enter(Stage::Working);
        result
    }

    fn explain_detailed_turn(&self) {
        let too_long = self.timer.field_seconds().too_long();
        self.report.set_turn(too_long.map_or_else(AutoStatus::no_field, AutoStatus::too_long));
    }

    /// Returns when there is a nice-only field to search, or the public search's are to be timed again.
    async fn poll_for_nice_only(&self) {
        let session = self.nice_only.session;
        let mut interval = poll_interval(session.shortage.get().map(|shortage| shortage.why));
        let mut asked = None;
        loop {
            let least = asked.unwrap_or_default();
            tokio::select! {
                biased;
                () = self.wait(interval.max(least)) => {}
                _ = join(self.wait(least), self.other_fields_suit()) => {}
            }
            session.run.wait_as_asked(session.throttle.claims.what).await;
            if self.timer.needs_trial() {
                return;
            }
            // While the server does not take nice-only results, more would only pile up.
            if self.nice_only.holds_fields() {
                continue;
            }
            // Unlike a claim's rest, this one is not shown, since the detailed search goes on.
            let rest = session.progress.borrow().rest_after_refusals();
            if let Some(rest) = rest {
                self.wait(rest).await;
            }
            self.nice_only.adopt_identity_of(&self.detailed);
            session.allowed.set(self.timer.field_seconds().allowed());
            (interval, asked) = match session.ask_for_field().await {
                // One that is ruled out at once needs no turn at the devices.
                Ok(Offer::Field(receipt, field)) if field.size() == 0 => {
                    session.take(session.outbox.add(receipt, field), &self.nice_only.deliveries);
                    (AFTER_AN_EMPTY_FIELD, None)
                }
                Ok(Offer::Field(receipt, field)) => return session.outbox.add_aside(receipt, field),
                Ok(Offer::Nothing(why, asked)) => (poll_interval(Some(why)), asked),
                Ok(Offer::Banned) => (COSTLY_POLL_INTERVAL, None),
                Err(error) => ((2 * interval).clamp(POLL_INTERVAL, COSTLY_POLL_INTERVAL), error.wait),
            };
        }
    }

    /// As when a slider has been moved. Until then, it keeps the reason for the turn up to date.
    async fn other_fields_suit(&self) {
        let allowed = self.timer.field_seconds().allowed();
        while self.timer.field_seconds().allowed() == allowed {
            self.explain_detailed_turn();
            self.wait(LOOK_INTERVAL).await;
        }
        self.explain_detailed_turn();
    }

    async fn nice_only_field_is_inherited(&self) {
        while !self.nice_only.session.has_kept_fields() {
            self.wait(LOOK_INTERVAL).await;
        }
    }

    /// And then for as long as the run is paused.
    async fn wait(&self, time: Duration) {
        let run = self.nice_only.session.run;
        run.engine.clock.sleep(time).await;
        run.commanded(|command| command == Command::Run).await;
    }
}

/// With no reason, the claims have failed, and may soon work again.
fn poll_interval(why: Option<NoWork>) -> Duration {
    match why {
        Some(NoWork::Finished | NoWork::Held) | None => POLL_INTERVAL,
        Some(NoWork::None) => COSTLY_POLL_INTERVAL,
    }
}
