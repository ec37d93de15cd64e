//! Sizes batches from measured time: short enough that a screen stays smooth and no driver's watchdog
//! stirs, long enough that a large GPU stays busy.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::Batching;

const BATCH_TIME: Duration = Duration::from_millis(12);
/// A batch is at most this many times the largest that has been timed.
const MAX_GROWTH: u64 = 4;
/// This many batches keep a device busy from one slow readback to the next.
const SLOW_READBACK_COVER: usize = 15;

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
    /// For how many more flights readbacks are taken to be slow.
    slow_for: u32,
}

impl Sizer {
    pub fn new(batching: Batching) -> Self {
        Self { batching, recent: VecDeque::new(), size: batching.unit, slow_for: 0 }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn batches_per_flight(&self) -> usize {
        let covering = SLOW_READBACK_COVER.div_ceil(self.batching.flights);
        self.batching.batches_per_flight.max(if self.slow_for > 0 { covering } else { 1 })
    }

    pub fn record(&mut self, timing: Timing) {
        if self.recent.len() == 2 * self.batching.flights {
            self.recent.pop_front();
        }
        self.recent.push_back(timing);
        self.slow_for = if self.lands_in_bursts() { 100 } else { self.slow_for.saturating_sub(1) };

        let total = self.recent.iter().copied().fold(Timing::default(), Timing::plus);
        let ideal = ((total.rate() * BATCH_TIME.as_secs_f64()) as u64).min(total.largest_batch * MAX_GROWTH);
        // Bursts make single timings noisy, so they are followed slowly.
        let size = if self.slow_for > 0 { (3 * self.size + ideal) / 4 } else { ideal };
        self.size = size.clamp(self.batching.unit, self.batching.max_size);
    }

    /// Firefox looks for finished work only every 100 ms, and then reports it all at once.
    fn lands_in_bursts(&self) -> bool {
        let count =
            |range: Range<u128>| self.recent.iter().filter(|it| range.contains(&it.busy.as_millis())).count();
        count(80..130) >= 2 && count(0..4) >= 3
    }

    /// Whether batches have stopped growing, so that timings now show the device's full rate.
    pub fn is_warm(&self) -> bool {
        self.recent.len() == 2 * self.batching.flights
            && self.recent[self.recent.len() - 1].largest_batch <= self.recent[0].largest_batch / 5 * 6 + 1
    }
}
