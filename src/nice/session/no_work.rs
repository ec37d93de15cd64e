//! What a session does when the server has no field for it.

use std::time::Duration;

use super::Session;
use super::SessionError;
use crate::cut::Cuts;
use crate::{Mode, NoWork, Search};

pub const POLL_INTERVAL: Duration = Duration::from_secs(30);
/// The public server searches its whole table before it answers that it has nothing.
pub const COSTLY_POLL_INTERVAL: Duration = Duration::from_secs(5 * 60);
/// For a run that ends with the server's work, which may be at any moment once all that is left is held.
const LONGEST_POLL_INTERVAL_NEAR_THE_END: Duration = Duration::from_secs(4);
const LONGEST_MIDOUT_POLL_INTERVAL: Duration = Duration::from_secs(256);

#[derive(Clone, Copy)]
pub struct Shortage {
    pub why: NoWork,
    polls: u32,
    pub is_resting: bool,
}

impl<W: Search> Session<'_, W> {
    /// Returns when it is time to ask again, or fails if this run is not one to wait.
    pub(super) async fn wait_for_work(
        &self,
        why: NoWork,
        asked: Option<Duration>,
    ) -> Result<(), SessionError> {
        let polls = match self.shortage.get() {
            // Of claims that were sent together, one does the waiting.
            Some(Shortage { is_resting: true, .. }) => return Ok(()),
            shortage => shortage.map_or(0, |shortage| shortage.polls),
        };
        let shortage = Shortage { why, polls: polls + 1, is_resting: true };
        self.shortage.set(Some(shortage));
        let engine = self.run.engine;
        let holds_fields = engine.read(|state| state.queue.jobs().next().is_some());
        let waits_for_itself = why == NoWork::Held && holds_fields;
        let doubling = Duration::from_secs(2u64.saturating_pow(polls));
        let (error, interval) = match why {
            NoWork::None if self.plan.cuts == Cuts::MidOut => {
                (SessionError::NoMidoutField, doubling.min(LONGEST_MIDOUT_POLL_INTERVAL))
            }
            NoWork::Held if self.awaits_end && !waits_for_itself => {
                (SessionError::NoWork(why, W::MODE), doubling.min(LONGEST_POLL_INTERVAL_NEAR_THE_END))
            }
            NoWork::None => (SessionError::NoWork(why, W::MODE), COSTLY_POLL_INTERVAL),
            NoWork::Finished | NoWork::Held => (SessionError::NoWork(why, W::MODE), POLL_INTERVAL),
        };
        let is_hopeless = (self.plan.fields.is_some() || self.plan.until_done) && why != NoWork::Held;
        let is_sure_to_end = why == NoWork::Held && (holds_fields || self.awaits_end);
        if is_hopeless || !(is_sure_to_end || self.run.may_retry(polls)) {
            return Err(error);
        }
        let own_fields_are_in = async {
            if waits_for_itself { self.all_delivered().await } else { std::future::pending().await }
        };
        self.run.rest(error.to_string(), interval.max(asked.unwrap_or_default()), own_fields_are_in).await;
        self.shortage.set(self.shortage.get().map(|shortage| Shortage { is_resting: false, ..shortage }));
        Ok(())
    }
}

pub fn explain(why: NoWork, mode: Mode) -> &'static str {
    match (why, mode) {
        (NoWork::Finished, _) => "This server's search is finished: every field has been searched.",
        (NoWork::Held, _) => {
            "Every field that is left has been claimed, or is being searched again as a check."
        }
        (NoWork::None, Mode::NiceOnly) => {
            "The server has no nice-only work now. Choose the detailed search instead."
        }
        (NoWork::None, Mode::Detailed) => "The server has no detailed work now.",
    }
}
