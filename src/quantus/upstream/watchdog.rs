//! Notices a server that keeps the connection and yet pays nothing.

use std::future::pending;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use crate::Header;

const TIME_FOR_JOB: Duration = Duration::from_secs(30);
const TIME_FOR_ANSWER: Duration = Duration::from_secs(30);
const TIME_FOR_HEADER: Duration = Duration::from_secs(180);
/// A burst of shares can all be late for one job, so both must be reached.
const MAX_REFUSALS: u32 = 8;
const TIME_OF_REFUSALS: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("it has given no job within 30 s of the login")]
    NoJob,
    #[error("it refuses every share")]
    Refusals,
    #[error("it has left shares unanswered for 30 s")]
    NoAnswers,
    #[error("it has given no new header for 3 minutes")]
    SameHeader(Header),
}

/// What has happened on one connection, and on those that its redirects have led to.
#[derive(Clone, Default)]
pub struct Activity {
    pub logged_in_at: Option<Instant>,
    pub has_accepted: bool,
    /// Whether the present connection has given one.
    has_job: bool,
    header: Option<(Header, Instant)>,
    unanswered_since: Option<Instant>,
    /// How many in a row, and when the first and the last came.
    refusals: Option<(u32, Instant, Instant)>,
}

impl Activity {
    pub fn has_had_job(&self) -> bool {
        self.header.is_some()
    }

    pub fn note_job(&mut self, header: Header) {
        self.has_job = true;
        if self.header.is_none_or(|(last, _)| last != header) {
            self.header = Some((header, Instant::now()));
        }
    }

    pub fn note_share(&mut self) {
        self.unanswered_since.get_or_insert_with(Instant::now);
    }

    /// The new connection owes a job of its own, and no answer to the old one's shares.
    pub fn note_redirect(&mut self) {
        self.logged_in_at = None;
        self.has_job = false;
        self.unanswered_since = None;
    }

    pub fn note_answer(&mut self, is_accepted: bool) {
        let now = Instant::now();
        let (count, first, _) = self.refusals.unwrap_or((0, now, now));
        self.refusals = (!is_accepted).then_some((count + 1, first, now));
        self.has_accepted |= is_accepted;
        self.unanswered_since = None;
    }

    /// The first fault that there will be if nothing more happens.
    fn next_fault(&self) -> Option<(Instant, Fault)> {
        let job =
            self.logged_in_at.filter(|_| !self.has_job).map(|since| (since + TIME_FOR_JOB, Fault::NoJob));
        let header = self.header.map(|(header, since)| (since + TIME_FOR_HEADER, Fault::SameHeader(header)));
        let answers = self.unanswered_since.map(|since| (since + TIME_FOR_ANSWER, Fault::NoAnswers));
        let refusals = self.refusals.and_then(|(count, first, last)| {
            (count >= MAX_REFUSALS && last - first >= TIME_OF_REFUSALS).then_some((last, Fault::Refusals))
        });
        [job, header, answers, refusals].into_iter().flatten().min_by_key(|&(due, _)| due)
    }
}

pub async fn first_fault(mut activity: watch::Receiver<Activity>) -> Fault {
    loop {
        let next = activity.borrow_and_update().next_fault();
        let due = async {
            let Some((due, fault)) = next else { return pending().await };
            if due > Instant::now() {
                sleep_until(due).await;
            }
            fault
        };
        tokio::select! {
            biased;
            fault = due => return fault,
            Ok(()) = activity.changed() => {}
        }
    }
}
