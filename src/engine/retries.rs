//! How long to wait before trying again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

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
