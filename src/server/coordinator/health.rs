//! Whether the database can be written, for `/status`.

use std::time::{Duration, Instant};

/// A small trial may fit on a disk where a result did not, so it does not outweigh a recent failure.
const FAILURE_COUNTS_FOR: Duration = Duration::from_secs(30);
const TRIAL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Health {
    failed_at: Option<Instant>,
    tried_at: Option<Instant>,
}

impl Health {
    pub fn note_write(&mut self, has_worked: bool) {
        self.failed_at = (!has_worked).then(Instant::now);
    }

    /// Returns whether a trial write is due, and takes it as made.
    pub fn begin_trial(&mut self) -> bool {
        let is_due = self.tried_at.is_none_or(|at| at.elapsed() >= TRIAL_INTERVAL);
        if is_due {
            self.tried_at = Some(Instant::now());
        }
        is_due
    }

    pub fn is_good(&self) -> bool {
        self.failed_at.is_none_or(|at| at.elapsed() >= FAILURE_COUNTS_FOR)
    }
}
