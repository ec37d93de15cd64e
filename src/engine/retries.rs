//! How long to wait before trying again, and saying why.

use std::cell::RefCell;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use super::RequestError;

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
    why: String,
    until: Duration,
    /// The server's own word, which holds for every request of this kind.
    asked_until: Duration,
}

impl Waits {
    /// Returns how long the wait is.
    pub fn begin(
        &self,
        what: &'static str,
        error: &RequestError,
        retries: &mut Retries,
        now: Duration,
    ) -> Duration {
        let asked = error.wait.unwrap_or_default();
        let delay = retries.next_delay().max(asked);
        let mut waits = self.0.borrow_mut();
        waits.retain(|wait| wait.until > now);
        waits.push(Wait { what, why: error.explain(what), until: now + delay, asked_until: now + asked });
        delay
    }

    /// Cuts every wait to what the server asked for.
    pub fn end(&self, now: Duration) {
        self.0.borrow_mut().iter_mut().for_each(|wait| wait.until = wait.asked_until.max(now));
    }

    /// How much longer the server has asked not to be sent such a request.
    pub fn asked(&self, what: &str, now: Duration) -> Option<Duration> {
        let waits = self.0.borrow();
        let until = waits.iter().filter(|wait| wait.what == what).map(|wait| wait.asked_until).max()?;
        (until > now).then(|| until - now)
    }

    pub fn describe_soonest(&self, now: Duration) -> Option<String> {
        let waits = self.0.borrow();
        let wait = waits.iter().filter(|wait| wait.until > now).min_by_key(|wait| wait.until)?;
        let left = (wait.until - now).max(self.asked(wait.what, now).unwrap_or_default());
        Some(format!("{} Next try in {} s.", wait.why, left.as_millis().div_ceil(1000)))
    }
}
