//! Which failed requests are tried again, and when.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RequestError {
    /// The same request may work later.
    #[error("{0}")]
    Passing(String),
    #[error("{0}")]
    Final(String),
}

impl RequestError {
    pub fn from_status(status: u16, message: String) -> Self {
        match status {
            408 | 429 | 500.. => Self::Passing(message),
            _ => Self::Final(message),
        }
    }
}

/// Delays that double up to a cap, each stretched by a random factor of up to two, so that clients that
/// lost a server together do not come back together.
pub struct Retries(ExponentialBackoff);

impl Retries {
    pub(crate) fn new(seed: u64) -> Self {
        let delays = ExponentialBuilder::new().with_min_delay(FIRST_DELAY).with_max_delay(LONGEST_DELAY);
        Self(delays.without_max_times().with_jitter().with_jitter_seed(seed).build())
    }

    pub fn next_delay(&mut self) -> Duration {
        self.0.next().unwrap_or(LONGEST_DELAY)
    }
}
