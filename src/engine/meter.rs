//! The rate of verified work, by the wall clock.

use std::collections::VecDeque;
use std::time::Duration;

use super::Pace;

/// At full intensity. A lower one has rests between its bursts, and needs longer.
const WINDOW: Duration = Duration::from_secs(2);
const LONGEST_WINDOW: Duration = Duration::from_secs(60);
/// Work completes in lumps. A gap up to this long is not yet a sign of slowing down.
const USUAL_GAP: Duration = Duration::from_millis(250);
/// What completes this soon after a long silence was done during it, as when a frozen tab thaws.
const BACKLOG_TIME: Duration = Duration::from_millis(10);

/// The running total at the moment some work completed.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub at: Duration,
    pub searched: u128,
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
    pace: Pace,
    backlog_until: Duration,
}

impl Meter {
    pub fn record(&mut self, at: Duration, searched: u128, pace: Pace) {
        let total = self.latest().searched + searched;
        let had_readings = !self.readings.is_empty();
        let is_new_intensity = std::mem::replace(&mut self.pace, pace).intensity != pace.intensity;
        self.readings.drain(..self.first_in_window(at));
        if had_readings && self.readings.is_empty() && searched > 0 {
            self.backlog_until = at + BACKLOG_TIME;
        }
        if is_new_intensity || at < self.backlog_until {
            self.readings.clear();
        }
        self.readings.push_back(Reading { at, searched: total });
    }

    pub fn latest(&self) -> Reading {
        self.readings.back().copied().unwrap_or_default()
    }

    pub fn rate(&self, now: Duration) -> f64 {
        // A rest is part of the pace, so it counts from its start.
        let gap = if self.pace.is_full() { USUAL_GAP } else { Duration::ZERO };
        let latest = self.latest();
        let until = Reading { at: latest.at.max(now.saturating_sub(gap)), ..latest };
        self.readings.get(self.first_in_window(now)).map_or(0.0, |&oldest| until.rate_since(oldest))
    }

    fn first_in_window(&self, now: Duration) -> usize {
        let window = self.pace.stretch(WINDOW).min(LONGEST_WINDOW);
        self.readings.iter().take_while(|reading| now.saturating_sub(reading.at) > window).count()
    }
}
