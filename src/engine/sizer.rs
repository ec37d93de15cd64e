//! Sizes batches from measured time: short enough that a screen stays smooth and no driver's watchdog
//! stirs, long enough that a large GPU stays busy.

use std::collections::VecDeque;
use std::time::Duration;

use super::Batching;

const BATCH_TIME: Duration = Duration::from_millis(12);
/// A batch is at most this many times the largest that has been timed.
const MAX_GROWTH: u64 = 4;

/// What one flight achieved, and how long the device took over it.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub searched: u64,
    pub largest_batch: u64,
    pub busy: Duration,
}

impl Timing {
    pub fn plus(self, other: Self) -> Self {
        Self {
            searched: self.searched + other.searched,
            largest_batch: self.largest_batch.max(other.largest_batch),
            busy: self.busy + other.busy,
        }
    }

    pub fn rate(self) -> f64 {
        // A browser's coarse clock can make a short flight seem to take no time.
        self.searched as f64 / self.busy.as_secs_f64().max(1e-4)
    }
}

pub struct Sizer {
    batching: Batching,
    recent: VecDeque<Timing>,
    size: u64,
}

impl Sizer {
    pub fn new(batching: Batching) -> Self {
        Self { batching, recent: VecDeque::new(), size: batching.unit }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn record(&mut self, timing: Timing) {
        // Firefox reports every flight that has landed in one burst. Two whole rounds average that out.
        if self.recent.len() == 2 * self.batching.flights {
            self.recent.pop_front();
        }
        self.recent.push_back(timing);
        let total = self.recent.iter().copied().fold(Timing::default(), Timing::plus);
        let ideal = ((total.rate() * BATCH_TIME.as_secs_f64()) as u64).min(total.largest_batch * MAX_GROWTH);
        // A small difference is mostly noise, so it is followed slowly.
        let is_close = ideal.abs_diff(self.size) < self.size / 2;
        let size = if is_close { (2 * self.size + ideal) / 3 } else { ideal };
        self.size = size.clamp(self.batching.unit, self.batching.max_size);
    }

    /// Whether batches have stopped growing, so that timings now show the device's full rate.
    pub fn is_warm(&self) -> bool {
        self.recent.len() == 2 * self.batching.flights
            && self.recent[self.recent.len() - 1].largest_batch <= self.recent[0].largest_batch / 5 * 6 + 1
    }
}
