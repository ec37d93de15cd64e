//! The rate of verified work, by the wall clock.

use std::collections::VecDeque;
use std::time::Duration;

const WINDOW: Duration = Duration::from_secs(2);
/// Work lands in lumps. A gap up to this long is not yet a sign of slowing down.
const USUAL_GAP: Duration = Duration::from_millis(250);

/// The running total at the moment some work landed.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub at: Duration,
    pub searched: u64,
}

impl Reading {
    pub fn rate_since(self, earlier: Self) -> f64 {
        let elapsed = self.at.saturating_sub(earlier.at);
        if elapsed.is_zero() {
            0.0
        } else {
            (self.searched - earlier.searched) as f64 / elapsed.as_secs_f64()
        }
    }
}

#[derive(Default)]
pub struct Meter {
    readings: VecDeque<Reading>,
}

impl Meter {
    pub fn record(&mut self, at: Duration, searched: u64) {
        let searched = self.latest().searched + searched;
        self.readings.retain(|reading| at.saturating_sub(reading.at) <= WINDOW);
        self.readings.push_back(Reading { at, searched });
    }

    pub fn latest(&self) -> Reading {
        self.readings.back().copied().unwrap_or_default()
    }

    pub fn rate(&self, now: Duration) -> f64 {
        let latest = self.latest();
        let until = Reading { at: latest.at.max(now.saturating_sub(USUAL_GAP)), ..latest };
        let oldest = self.readings.iter().find(|reading| now.saturating_sub(reading.at) <= WINDOW);
        oldest.map_or(0.0, |&oldest| until.rate_since(oldest))
    }
}
