//! Holds a device to its intensity: it works in bursts of about a tenth of a second, and rests between.
//!
//! Within a burst the launches overlap as usual. Resting after each launch instead would count the wait for
//! every readback as work.

use std::time::Duration;

/// A burst fills the device's queue this many times, which is enough to tell that readbacks are slow.
const FILLS: usize = 3;
/// Whatever made a launch take longer, it should not earn a rest of minutes.
const LONGEST_FLIGHT: Duration = Duration::from_secs(1);
/// A rest that a coarse timer, such as Windows', has made this much too long is taken off the next.
const LONGEST_OVERSLEEP: Duration = Duration::from_millis(32);

/// How much of the machine the user lends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// The share of the time that a device is busy, from 1 to 100.
    pub intensity: u8,
    /// While the CPU works. `None` leaves it to the CPU's slot.
    pub threads: Option<usize>,
}

impl Pace {
    pub(crate) fn is_full(self) -> bool {
        self.intensity >= 100
    }

    /// How long it takes to be busy for this long.
    pub(crate) fn stretch(self, busy: Duration) -> Duration {
        busy * 100 / u32::from(self.intensity.clamp(1, 100))
    }
}

impl Default for Pace {
    fn default() -> Self {
        Self { intensity: 100, threads: None }
    }
}

pub struct Pacer {
    flights_per_burst: usize,
    launched: usize,
    began: Duration,
    busy: Duration,
}

impl Pacer {
    pub fn new(flights_at_once: usize) -> Self {
        let flights_per_burst = FILLS * flights_at_once;
        Self { flights_per_burst, launched: 0, began: Duration::ZERO, busy: Duration::ZERO }
    }

    /// Once a whole burst has been launched, when the next may begin. Each completion makes that later.
    pub fn rests_until(&self, pace: Pace) -> Option<Duration> {
        let is_spent = !pace.is_full() && self.launched == self.flights_per_burst;
        is_spent.then(|| self.began + pace.stretch(self.busy))
    }

    pub fn launch(&mut self, now: Duration, pace: Pace) {
        if pace.is_full() || self.launched.is_multiple_of(self.flights_per_burst) {
            let due = self.rests_until(pace).filter(|&due| now.saturating_sub(due) <= LONGEST_OVERSLEEP);
            (self.launched, self.began, self.busy) = (0, due.unwrap_or(now), Duration::ZERO);
        }
        self.launched += 1;
    }

    pub fn complete(&mut self, busy: Duration) {
        self.busy += busy.min(LONGEST_FLIGHT);
    }
}
