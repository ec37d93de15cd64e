//! What the supervisor knows of one worker process.

use std::time::Duration;

use lendwatt_client::RunState;

/// A worker reports four times a second.
const SILENT_AFTER: Duration = Duration::from_secs(5);
/// A driver may hold a worker up while it compiles a kernel, so each worker in a row is given this much longer.
const HUNG_AFTER: Duration = Duration::from_secs(30);
const MOST_PATIENCE: u32 = 6;
/// One that has been told to end has only to save its work, and says nothing while it does.
const HUNG_WHILE_ENDING_AFTER: Duration = Duration::from_secs(10);
/// It answers the order to leave before it does anything else.
const DEAF_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkerId(u64);

impl WorkerId {
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

pub struct Worker {
    pub id: WorkerId,
    told: RunState,
    told_at: Duration,
    /// Its state at its last status, which may have crossed with an order.
    reported: Option<RunState>,
    is_awaiting_reply: bool,
    has_begun_to_leave: bool,
    launched_at: Duration,
    heard_at: Duration,
}

impl Worker {
    pub fn new(id: WorkerId, state: RunState, now: Duration) -> Self {
        Self {
            id,
            told: state,
            told_at: now,
            reported: None,
            is_awaiting_reply: false,
            has_begun_to_leave: false,
            launched_at: now,
            heard_at: now,
        }
    }

    /// Returns whether the worker must be told. One that is ending can only be hurried.
    pub fn enter(&mut self, state: RunState, now: Duration) -> bool {
        let is_news = state != self.told && (self.is_active() || state == RunState::Leaving);
        if is_news {
            self.told = state;
            self.told_at = now;
        }
        is_news
    }

    pub fn note_status(&mut self, state: RunState, is_awaiting_reply: bool, now: Duration) {
        self.reported = Some(state);
        self.is_awaiting_reply = is_awaiting_reply;
        self.heard_at = now;
    }

    pub fn note_leaving(&mut self) {
        self.has_begun_to_leave = true;
    }

    /// It has been at work, and has not taken the order to leave.
    pub fn is_deaf(&self, now: Duration) -> bool {
        let is_unanswered = self.told == RunState::Leaving && !self.has_begun_to_leave;
        is_unanswered && self.reported.is_some() && now >= self.told_at.max(self.heard_at) + DEAF_AFTER
    }

    /// It has not been told to end.
    pub fn is_active(&self) -> bool {
        !self.told.has_ended()
    }

    pub fn has_reported(&self, state: RunState) -> bool {
        self.told == state && self.reported == Some(state)
    }

    pub fn time_alive(&self) -> Duration {
        self.heard_at - self.launched_at
    }

    pub fn is_silent(&self, now: Duration) -> bool {
        self.reported.is_some() && now >= self.heard_at + SILENT_AFTER
    }

    pub fn has_hung(&self, now: Duration, setbacks_in_a_row: u32) -> bool {
        let patience = (1 + setbacks_in_a_row).min(MOST_PATIENCE);
        let limit = if self.is_active() { HUNG_AFTER * patience } else { HUNG_WHILE_ENDING_AFTER };
        now >= self.heard_at + limit
    }

    pub fn is_awaiting_reply(&self) -> bool {
        self.is_awaiting_reply
    }

    /// It was told to leave at least `patience` ago, and only waits for a server that is slow to answer.
    pub fn is_kept_by_server(&self, now: Duration, patience: Duration) -> bool {
        self.has_reported(RunState::Leaving) && self.is_awaiting_reply && now >= self.told_at + patience
    }
}
