//! Finds the least batch that fills a device.
//!
//! A device runs many workgroups at once, so a small batch may take as long as a larger one. Its time then
//! says nothing of the device's rate. Only trying a larger one does.

use std::time::Duration;

use super::sizer::Timing;

/// Twice the size is kept if it gives this much more.
const WORTHWHILE_GAIN: f64 = 1.25;
/// However much there is to gain, since a screen that shares the device would stutter.
const LONGEST_BATCH: Duration = Duration::from_millis(120);
/// After this many launches, half the least size is tried, in case a busy moment made it too large.
const REVIEW_AFTER: usize = 5000;

pub struct SizeTrial {
    pub least: u64,
    /// How many launches show a rate.
    window: usize,
    stage: Stage,
}

enum Stage {
    Due,
    Running { size: u64, rate_to_beat: f64, seen: usize, total: Timing },
    Resting { flights_left: usize },
}

impl SizeTrial {
    pub fn new(unit: u64, window: usize) -> Self {
        Self { least: unit, window, stage: Stage::Due }
    }

    /// The size that is being tried.
    pub fn size(&self) -> Option<u64> {
        if let Stage::Running { size, .. } = self.stage { Some(size) } else { None }
    }

    /// For when batches have settled at this size and rate.
    pub fn begin_if_due(&mut self, size: u64, rate: f64, max_size: u64) {
        if let Stage::Due = self.stage {
            self.try_twice(size, rate, max_size);
        }
    }

    /// `rate` is that of the last few launches.
    pub fn record(&mut self, timing: Timing, rate: f64, max_size: u64) {
        match &mut self.stage {
            Stage::Running { size, rate_to_beat, seen, total } => {
                // The first few were launched at the old size.
                *seen += 1;
                if *seen > self.window / 2 {
                    *total = total.plus(timing);
                }
                let (size, rate) = (*size, total.rate());
                if *seen < self.window / 2 + self.window {
                    return;
                }
                // Small fields may have kept the batches from growing.
                if rate > WORTHWHILE_GAIN * *rate_to_beat && total.largest_batch > size / 2 {
                    self.least = size;
                    self.try_twice(size, rate, max_size);
                } else {
                    self.stage = Stage::Resting { flights_left: REVIEW_AFTER };
                }
            }
            Stage::Resting { flights_left: 0 } => (self.least, self.stage) = (self.least / 2, Stage::Due),
            Stage::Resting { flights_left } => {
                *flights_left -= 1;
                if takes_too_long(self.least, rate) {
                    self.least /= 2;
                }
            }
            Stage::Due => {}
        }
    }

    fn try_twice(&mut self, size: u64, rate: f64, max_size: u64) {
        self.stage = if 2 * size > max_size || takes_too_long(2 * size, rate) {
            Stage::Resting { flights_left: REVIEW_AFTER }
        } else {
            Stage::Running { size: 2 * size, rate_to_beat: rate, seen: 0, total: Timing::default() }
        };
    }
}

fn takes_too_long(size: u64, rate: f64) -> bool {
    size as f64 > rate * LONGEST_BATCH.as_secs_f64()
}
