//! How long to wait before trying again, and saying why.

use std::cell::RefCell;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use crate::RequestError;

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

/// Delays that double up to a cap, each stretched at random by up to two times, so that clients that lost
/// a server together do not come back together.
pub struct Retries(ExponentialBackoff);

impl Retries {
    pub fn new(seed: u64) -> Self {
        let delays = ExponentialBuilder::new().with_min_delay(FIRST_DELAY).with_max_delay(LONGEST_DELAY);
        Self(delays.without_max_times().with_jitter().with_jitter_seed(seed).build())
    }

    pub fn next_delay(&mut self) -> Duration {
        self.0.next().unwrap_or(LONGEST_DELAY)
    }
}

/// The requests that have failed and are yet to be tried again.
#[derive(Default)]
pub(super) struct Waits(RefCell<Vec<Wait>>);

struct Wait {
    /// Such as `claim a field`.
    what: &'static str,
    cause: Cause,
    kind: WaitKind,
    until: Duration,
    /// The server's own word, which holds for every request of this kind.
    asked_until: Duration,
}

#[derive(Clone)]
pub(super) struct Cause {
    pub words: String,
    pub http_status: Option<u16>,
}

impl Cause {
    pub fn of(error: &RequestError, what: &'static str) -> Self {
        Self { words: error.explain(what), http_status: error.status }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WaitKind {
    /// One request has failed.
    Retry,
    /// All have failed, and all wait.
    Outage,
    /// Nothing has failed. There is no point in asking yet.
    Rest,
}

/// The wait that ends first.
pub(super) struct NextTry {
    pub cause: Cause,
    pub kind: WaitKind,
    pub left: Duration,
    pub may_be_now: bool,
}

impl Waits {
    /// Returns how long the wait is, which is no less than was `asked`.
    pub fn begin(
        &self,
        (what, kind): (&'static str, WaitKind),
        cause: Cause,
        (delay, asked): (Duration, Option<Duration>),
        now: Duration,
    ) -> Duration {
        let asked = asked.unwrap_or_default();
        let delay = delay.max(asked);
        let mut waits = self.0.borrow_mut();
        waits.retain(|wait| wait.until > now);
        waits.push(Wait { what, cause, kind, until: now + delay, asked_until: now + asked });
        delay
    }

    /// Cuts every wait to what the server asked for.
    pub fn end(&self, now: Duration) {
        self.0.borrow_mut().iter_mut().for_each(|wait| wait.until = wait.asked_until.max(now));
    }

    pub fn end_rests(&self) {
        self.0.borrow_mut().retain(|wait| wait.kind != WaitKind::Rest);
    }

    /// How much longer no request of this kind may be sent.
    pub fn held(&self, what: &str, now: Duration) -> Option<Duration> {
        self.longest(
            what,
            now,
            |wait| if wait.kind == WaitKind::Outage { wait.until } else { wait.asked_until },
        )
    }

    fn longest(&self, what: &str, now: Duration, end: impl Fn(&Wait) -> Duration) -> Option<Duration> {
        let until = self.0.borrow().iter().filter(|wait| wait.what == what).map(end).max()?;
        (until > now).then(|| until - now)
    }

    pub fn next_try(&self, now: Duration) -> Option<NextTry> {
        let waits = self.0.borrow();
        let wait = waits.iter().filter(|wait| wait.until > now).min_by_key(|wait| wait.until)?;
        Some(NextTry {
            cause: wait.cause.clone(),
            kind: wait.kind,
            left: (wait.until - now).max(self.held(wait.what, now).unwrap_or_default()),
            may_be_now: self.longest(wait.what, now, |wait| wait.asked_until).is_none(),
        })
    }
}
