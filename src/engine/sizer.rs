//! Sizes batches from measured time: short enough that a screen stays smooth and no driver's watchdog
//! stirs, long enough that a large GPU stays busy.

use std::collections::VecDeque;
use std::time::Duration;

use super::size_trial::SizeTrial;
use super::{Batching, Pace};

/// A batch is at most this many times the largest that has been timed.
const MAX_GROWTH: u64 = 4;
/// This many batches keep a device busy from one slow readback to the next.
const SLOW_READBACK_COVER: usize = 15;
/// With fewer workgroups than this, it matters whether a batch's last wave of them is full.
const FEW_UNITS: u64 = 256;
/// A batch of this many fills any device.
const PLENTY_OF_UNITS: u64 = 4096;
const SUSPICIOUSLY_SLOW: Duration = Duration::from_secs(1);
/// A launch that was reported together with another keeps the engine waiting for less than this.
const SAME_REPORT: Duration = Duration::from_millis(4);

/// What one launch achieved, and how long the device took over it.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub searched: u64,
    pub largest_batch: u64,
    pub busy: Duration,
    /// The part of `busy` in which the device's runner was neither making a launch nor checking one.
    pub waited: Duration,
}

impl Timing {
    pub fn plus(self, other: Self) -> Self {
        Self {
            searched: self.searched + other.searched,
            largest_batch: self.largest_batch.max(other.largest_batch),
            busy: self.busy + other.busy,
            waited: self.waited + other.waited,
        }
    }

    pub fn rate(self) -> f64 {
        // A browser's coarse clock can make a short launch seem to take no time.
        self.searched as f64 / self.busy.as_secs_f64().max(1e-4)
    }

    /// Whether the launch was reported together with the one before, which was given the time of both.
    pub fn came_with_previous(self) -> bool {
        self.waited < SAME_REPORT
    }
}

/// Tells a jump of the clock, as after a frozen tab or a sleeping machine, from a device that has slowed
/// down: after a jump, only one launch seems slow.
#[derive(Default)]
pub struct JumpFilter {
    was_slow: bool,
    /// The launches that were out during a jump complete early, having had all that time.
    spoiled: usize,
}

impl JumpFilter {
    pub fn believes(&mut self, timing: Timing, flights_still_out: usize) -> bool {
        let is_slow = timing.busy > SUSPICIOUSLY_SLOW;
        let was_slow = std::mem::replace(&mut self.was_slow, is_slow);
        let is_believed = if is_slow { was_slow } else { self.spoiled == 0 };
        self.spoiled = if is_slow && !was_slow { flights_still_out } else { self.spoiled.saturating_sub(1) };
        is_believed
    }
}

pub struct Sizer {
    batching: Batching,
    batch_time: Duration,
    recent: VecDeque<Timing>,
    /// What would take the batch time, before rounding.
    ideal: f64,
    size: u64,
    trial: SizeTrial,
    /// For how many more launches readbacks are taken to be slow.
    slow_for: u32,
}

impl Sizer {
    pub fn new(batching: Batching, batch_time: Duration) -> Self {
        let (size, trial) = (batching.unit, SizeTrial::new(batching.unit, 2 * batching.flights));
        Self { batching, batch_time, recent: VecDeque::new(), ideal: size as f64, size, trial, slow_for: 0 }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Small fields and rounding make short batches. A launch takes up to twice as many of those.
    pub fn has_room(&self, pace: Pace, batches: usize, searched: u64) -> bool {
        let usual = self.batches_per_launch(pace);
        // Readbacks cost the host, and a slow one leaves the device idle after a launch that is too short.
        let size = if self.has_slow_readbacks() { self.size.max(self.ideal as u64) } else { self.size };
        batches < usual || batches < 2 * usual && searched + self.size / 4 < usual as u64 * size
    }

    /// Below full intensity, launches are as short as they can be, and so are the bursts that they make up.
    fn batches_per_launch(&self, pace: Pace) -> usize {
        let usual = if pace.is_full() { self.batching.batches_per_launch } else { 1 };
        let covering = SLOW_READBACK_COVER.div_ceil(self.batching.flights);
        usual.max(if self.has_slow_readbacks() { covering } else { 1 })
    }

    pub fn has_slow_readbacks(&self) -> bool {
        self.slow_for > 0
    }

    pub fn record(&mut self, timing: Timing) {
        if self.recent.len() == 2 * self.batching.flights {
            self.recent.pop_front();
        }
        self.recent.push_back(timing);
        self.slow_for = if self.completes_in_bursts() { 100 } else { self.slow_for.saturating_sub(1) };

        let total = self.recent.iter().copied().fold(Timing::default(), Timing::plus);
        let ideal =
            (total.rate() * self.batch_time.as_secs_f64()).min((total.largest_batch * MAX_GROWTH) as f64);
        // Bursts make single timings noisy, so they are followed slowly.
        self.ideal = if self.has_slow_readbacks() { (3.0 * self.ideal + ideal) / 4.0 } else { ideal };

        let Batching { unit, max_size, .. } = self.batching;
        let largest_to_try = max_size.min(PLENTY_OF_UNITS * unit);
        self.trial.record(timing, total.rate(), largest_to_try);
        if self.is_steady() {
            self.trial.begin_if_due(self.size, total.rate(), largest_to_try);
        }
        self.size =
            self.trial.size().unwrap_or(self.rounded_ideal().max(self.trial.least)).clamp(unit, max_size);
    }

    /// A few workgroups are a power of two, as what a device runs at once mostly is.
    fn rounded_ideal(&self) -> u64 {
        let unit = self.batching.unit;
        match (self.ideal * 4.0 / 3.0) as u64 / unit {
            units @ 1..=FEW_UNITS => unit << units.ilog2(),
            _ => self.ideal as u64,
        }
    }

    /// Some browsers look for finished work only now and then (Firefox every 100 ms), and report it all at once.
    fn completes_in_bursts(&self) -> bool {
        let was_late = |timing: &Timing| (30..260).contains(&timing.waited.as_millis());
        let neighbours = self.recent.iter().zip(self.recent.iter().skip(1));
        let bursts = neighbours.filter(|(first, next)| was_late(first) && next.came_with_previous()).count();
        // One proves nothing, since any hitch of the host makes one.
        bursts >= 2
    }

    /// Whether batches have stopped growing, so that timings now show the device's full rate.
    pub fn is_warm(&self) -> bool {
        self.is_steady() && self.trial.size().is_none()
    }

    fn is_steady(&self) -> bool {
        self.recent.len() == 2 * self.batching.flights
            && self.recent[self.recent.len() - 1].largest_batch <= self.recent[0].largest_batch * 6 / 5
    }
}
