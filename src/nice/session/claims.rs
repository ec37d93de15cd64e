//! Takes fields just far enough ahead that the device never waits for the network. Those that an earlier
//! run left unfinished come first.

use std::time::Duration;

use super::SessionError;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::forecast::is_idle;
use super::{Allowed, Deliveries, PendingClaim, Session};
use crate::api::{Offer, Receipt};
use crate::{Mode, Search};
use lendwatt_client::Command;
use lendwatt_engine::State;

/// With this many results undelivered the server is not taking them, and more would only pile up.
pub const MAX_UNSENT: usize = 128;
/// A field that is ruled out at once takes no time, and a base may have thousands in a row.
pub(super) const AFTER_AN_EMPTY_FIELD: Duration = Duration::from_millis(200);
const MAX_AHEAD: usize = 63;
const MAX_AHEAD_IN_PUBLIC: usize = 15;

/// A claim keeps a field from others for an hour, so few are held beyond the one in hand.
#[derive(Clone, Copy)]
pub struct Prefetch {
    /// No more are held than the devices will search in this time.
    pub seconds: f64,
    /// `None` leaves it to suit the server.
    pub max_fields: Option<usize>,
    /// The most requests for claims that are open at once. `None` leaves it to suit the server.
    pub concurrency: Option<usize>,
}

impl Default for Prefetch {
    fn default() -> Self {
        Self { seconds: 3.0, max_fields: None, concurrency: None }
    }
}

impl<'a, W: Search> Session<'a, W> {
    /// Returns on failure, or when the planned fields have been delivered.
    pub(super) async fn keep_claiming(&self, deliveries: &Deliveries<'a, W>) -> Result<(), SessionError> {
        let mut requests = FuturesUnordered::new();
        let mut usual_size = None;
        while self.plan.fields.is_none_or(|planned| self.fields_taken.get() < planned) {
            let open = requests.len();
            let taken = self.fields_taken.get();
            let is_planned = self.plan.fields.is_none_or(|planned| taken + (open as u64) < planned);
            let needs_sample = self.outbox.next_aside().is_some_and(|(field, _)| self.needs_sample(&field));
            let is_ready = |state: &State<W>| !needs_sample || open == 0 && is_idle(state);
            let wanted = |state: &State<W>| is_ready(state) && self.wants_a_field(state, open, usual_size);
            let pending = tokio::select! {
                biased;
                Some(claim) = requests.next() => {
                    let Some((receipt, field)) = claim? else { continue };
                    if self.needs_sample(&field) {
                        self.outbox.add_aside(receipt, field);
                        self.fields_awaiting_sample.update(|waiting| waiting + 1);
                        continue;
                    }
                    self.forecast_at_present_rate(&field);
                    self.outbox.add(receipt, field)
                }
                () = self.run.engine.until(wanted), if is_planned => {
                    if needs_sample {
                        self.time_next_field().await;
                    }
                    let Some(pending) = self.resume() else {
                        requests.push(self.claim());
                        continue;
                    };
                    pending
                }
            };
            usual_size = Some(pending.work.size());
            self.take(pending, deliveries);
            if usual_size == Some(0) {
                self.run.engine.clock.sleep(AFTER_AN_EMPTY_FIELD).await;
            }
        }
        self.all_delivered().await;
        Ok(())
    }

    /// `None` means that the server had no field, and that it is time to ask again.
    pub(super) async fn claim(&self) -> Result<Option<(Receipt, W)>, SessionError> {
        let rest = self.progress.borrow().rest_after_refusals();
        if let Some(rest) = rest {
            self.run.rest("It has refused the last few results.".into(), rest, std::future::pending()).await;
        }
        let request = async || {
            let turn = self.turn(&self.throttle.claims).await;
            let offer = self.ask_for_field().await;
            self.end_turn(turn, offer.as_ref().err());
            offer
        };
        match self.run.retry(self.throttle.claims.what, request).await? {
            Offer::Field(receipt, field) => {
                self.shortage.set(None);
                Ok(Some((receipt, field)))
            }
            Offer::Banned => Err(SessionError::Banned(self.api.username.clone())),
            Offer::Nothing(why, asked) => self.wait_for_work(why, asked).await.map(|()| None),
        }
    }

    pub(super) fn take(&self, pending: PendingClaim<'a, W>, deliveries: &Deliveries<'a, W>) {
        self.forecast.note_begun(&pending.work);
        self.fields_taken.update(|taken| taken + 1);
        self.fields_with_work.update(|taken| taken + u64::from(pending.work.size() > 0));
        // The receiver lives as long as the session.
        let _ = deliveries.send(pending);
    }

    /// Whether fields have been claimed, by this run or an earlier one, that are not being searched.
    pub(super) fn has_kept_fields(&self) -> bool {
        !self.outbox.claims_aside().is_empty()
    }

    pub(super) fn take_kept_fields(&self, most: u64, deliveries: &Deliveries<'a, W>) {
        for pending in (0..most).map_while(|_| self.resume()) {
            self.take(pending, deliveries);
        }
    }

    /// A field is credited to the name that claimed it, whoever finishes it.
    fn resume(&self) -> Option<PendingClaim<'a, W>> {
        let pending = self.outbox.resume(|_| true)?;
        self.fields_awaiting_sample.update(|waiting| waiting.saturating_sub(1));
        self.note_inherited(&pending);
        if pending.claim.username != self.api.username {
            let name = lendwatt_client::for_display(&pending.claim.username);
            self.run.engine.notify(format!("A field begun as “{name}” is being finished under that name."));
        }
        let field = &pending.work;
        let searched = pending.job.searched();
        if searched > 0 {
            let percent = u128::from(searched) * 100 / u128::from(field.size());
            let under = if percent == 0 { "under " } else { "" };
            self.run.engine.notify(format!("Resumed {field} at {under}{}%.", percent.max(1)));
        }
        Some(pending)
    }

    fn wants_a_field(&self, state: &State<W>, requested: usize, usual_size: Option<u64>) -> bool {
        let Prefetch { seconds, max_fields, .. } = self.plan.prefetch;
        let max_fields =
            max_fields.unwrap_or(if self.api.is_public() { MAX_AHEAD_IN_PUBLIC } else { MAX_AHEAD });
        let unfinished = || state.queue.jobs().filter(|job| !job.is_finished());
        let held = unfinished().count() + requested;
        let unsent = state.queue.jobs().filter(|job| job.is_finished()).count();
        if self.run.command() != Command::Run || unsent >= MAX_UNSENT || self.allowed.get() == Allowed::NONE {
            return false;
        }
        if self.progress.borrow().rest_after_refusals().is_some() {
            return held == 0 && unsent == 0;
        }
        let Some(usual_size) = usual_size.filter(|_| held > 0) else { return held == 0 };
        let left: f64 = unfinished().map(|job| (job.work.size() - job.searched) as f64).sum();
        let coming = left + requested as f64 * usual_size as f64;
        // One consecutive nice-only field may take a moment and the next hours, so each is seen before another is
        // asked for.
        let are_uneven =
            W::MODE == Mode::NiceOnly && unfinished().last().is_none_or(|job| job.work.midout().is_none());
        let is_one_by_one = are_uneven || self.shortage.get().is_some();
        let concurrency = if is_one_by_one { 1 } else { self.throttle.claims.size() };
        held <= max_fields
            && requested < concurrency
            && state
                .devices
                .seconds_for(coming, self.run.engine.clock.now())
                .is_some_and(|needed| needed < seconds)
    }
}
