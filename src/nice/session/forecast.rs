//! Says how long a mid-out field will take before it starts, if that is long. Its pieces all cost about the same, so
//! the rate in the last field tells, or else a sample's.

use std::cell::Cell;
use std::time::Duration;

use super::Session;
use super::lateness::in_words;
use crate::Search;
use lendwatt_client::{Command, Run, Stage};
use lendwatt_engine::{State, Work};

pub const LONG_FIELD_SECONDS: f64 = 5.0 * 60.0;
/// A sample that takes this long keeps every device busy. A lower intensity stretches it, to span its rests.
const SAMPLE_TIME: Duration = Duration::from_millis(300);
const LONGEST_SAMPLE_TIME: Duration = Duration::from_secs(4);

pub struct Forecast<W: Work> {
    /// Of the last field that the devices were given.
    last_kind: Cell<Option<W::Kind>>,
    /// Nothing is said beforehand of a field that takes longer.
    most_seconds: f64,
}

impl<W: Work> Forecast<W> {
    pub fn up_to(most_seconds: f64) -> Self {
        Self { last_kind: Cell::default(), most_seconds }
    }

    pub fn note_begun(&self, field: &W) {
        self.last_kind.set(Some(field.kind()));
    }
}

/// Keeps a sample out of the run's counts, however its timing ends.
struct SampleStage<'r, 'a, W: Work>(&'r Run<'a, W>);

impl<W: Work> Drop for SampleStage<'_, '_, W> {
    fn drop(&mut self) {
        if self.0.stage() == Stage::Checking {
            self.0.enter(Stage::Working);
        }
    }
}

pub fn is_idle<W: Work>(state: &State<W>) -> bool {
    state.queue.jobs().all(|job| job.is_finished())
}

impl<W: Search> Session<'_, W> {
    /// One slice is the least that a server gives, and takes seconds.
    pub(super) fn needs_sample(&self, field: &W) -> bool {
        field.midout().is_some_and(|field| field.slices() > 1)
            && self.forecast.last_kind.get() != Some(field.kind())
    }

    /// For a field that is to follow one of its kind. Idle devices have no rate to go by.
    pub(super) fn forecast_at_present_rate(&self, field: &W) {
        let engine = self.run.engine;
        let is_like_the_last =
            field.midout().is_some() && self.forecast.last_kind.get() == Some(field.kind());
        if is_like_the_last
            && self.run.command() == Command::Run
            && !engine.read(is_idle)
            && let Some(seconds) =
                engine.read(|state| state.devices.seconds_for(field.size() as f64, engine.clock.now()))
            && seconds <= self.forecast.most_seconds
        {
            self.tell_if_long(seconds, 0.0);
        }
    }

    /// Times a sample of the field that is to be resumed next, if it needs one. The devices must be idle.
    pub(super) async fn time_next_field(&self) {
        let next = self.outbox.next_aside().filter(|(field, _)| self.needs_sample(field));
        let Some((field, covered)) = next.filter(|_| self.run.stage() == Stage::Working) else { return };
        self.run.check_again();
        let _stage = SampleStage(self.run);
        if let Some(seconds) = self.seconds_if_long(&field).await
            && seconds <= self.forecast.most_seconds
        {
            self.tell_if_long(seconds, covered as f64 / field.covered() as f64);
        }
    }

    /// Samples double in size until one shows that the field is short, which on a large GPU is at once. Otherwise it
    /// takes two in a row that last long enough, since one may have met a pause or a busy moment.
    async fn seconds_if_long(&self, field: &W) -> Option<f64> {
        let engine = self.run.engine;
        let kernel = || engine.read(|state| state.devices.device().map(|device| device.kernel));
        let mut pieces = W::cpu_unit(field.kind());
        let mut earlier_seconds: Option<f64> = None;
        loop {
            let kernel_before = kernel();
            let began = engine.clock.now();
            let sample = field.slice(0..pieces.min(field.size()));
            engine.add(sample.clone()).findings().await?;
            let took = engine.clock.now() - began;

            let seconds = took.as_secs_f64() * field.size() as f64 / sample.size() as f64;
            let stretch = 100.0 / f64::from(engine.read(|state| state.devices.pace().intensity).max(1));
            // A short sample may have fallen between two rests.
            if seconds * stretch <= LONG_FIELD_SECONDS {
                return None;
            }
            if kernel() != kernel_before {
                // Its time includes compiling that kernel.
                continue;
            }
            if took < SAMPLE_TIME.mul_f64(stretch).min(LONGEST_SAMPLE_TIME) && pieces < field.size() {
                earlier_seconds = None;
                pieces *= 2;
            } else if let Some(earlier) = earlier_seconds.replace(seconds) {
                return Some(earlier.min(seconds));
            }
        }
    }

    /// Once in a run. `seconds` is for the whole field, and `progress` is from 0 to 1.
    pub(super) fn tell_if_long(&self, seconds: f64, progress: f64) {
        const BARELY_BEGUN: f64 = 0.05;
        let left = seconds * (1.0 - progress);
        if left > LONG_FIELD_SECONDS && !self.run.engine.read(|state| state.devices.is_gpu_starting()) {
            let what = if progress < BARELY_BEGUN { "This field" } else { "The rest of this field" };
            let notice = format!(
                "{what} takes about {}. You can stop at any time, and a later run goes on with it.",
                in_words(left)
            );
            self.run.engine.notices.add_once("long field", notice);
        }
    }
}
