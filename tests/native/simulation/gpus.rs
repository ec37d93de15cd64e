//! GPUs that go bad part of the way through a run.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use lendwatt_engine::{Outcome, Work};
use lendwatt_nice::{Find, Span, Tally};

use super::world::World;
use crate::fakes::{FakeGpu, shift_counts, shift_main_counts, truth};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Zeros,
    /// Now and then a batch is not run, and its buffer holds the one before.
    SkippedBatches,
    HalfDoneBatches,
    InventedCandidates,
    ShiftedCounts,
    ShiftedCountsWithRightSamples,
    LostOnce,
    LostForGood,
    HungOnce,
    HangingKernel,
}

use Fault::*;
pub const FAULTS: [Fault; 10] = [
    Zeros,
    SkippedBatches,
    HalfDoneBatches,
    InventedCandidates,
    ShiftedCounts,
    ShiftedCountsWithRightSamples,
    LostOnce,
    LostForGood,
    HungOnce,
    HangingKernel,
];

/// Slow, so that a schedule has few batches.
pub fn sound(name: &'static str, rate: f64) -> FakeGpu {
    FakeGpu { kernels: vec![("only", rate)], batch_time: Duration::from_millis(200), ..FakeGpu::new(name) }
}

pub fn unreliable(world: &Rc<World>, random: &mut Rng) -> FakeGpu {
    let gpu = FakeGpu {
        batches_per_launch: random.usize(1..=2),
        place: Some(["1", "2"][random.usize(..2)]),
        wave: [1, 64][random.usize(..2)],
        ..sound("GPU", 200.0 + 200.0 * random.f64())
    };
    let Some(&fault) = FAULTS.get(random.usize(..FAULTS.len() + 2)) else { return gpu };
    if let HangingKernel = fault {
        world.note(format!("GPU: {fault:?}"));
        let kernels = vec![gpu.kernels[0], ("optional", 400.0)];
        return FakeGpu { kernels, hanging_kernel: Some("optional"), ..gpu };
    }
    let (world, is_hung, first_bad) = (world.clone(), gpu.is_hung.clone(), random.u32(..100));
    let (batches, previous) = (Cell::new(0u32), RefCell::new(Tally::default()));
    let mischief = move |span: &Span, outcome: &mut Outcome<Span>| {
        let previous = previous.replace(outcome.findings.clone());
        let Some(since) = batches.replace(batches.get() + 1).checked_sub(first_bad) else { return Ok(()) };
        if since == 0 {
            world.note(format!("GPU: {fault:?}"));
        }
        let tally = &mut outcome.findings;
        match fault {
            Zeros => *tally = Tally::empty(span.base()),
            SkippedBatches if since % 7 == 0 => *tally = previous,
            HalfDoneBatches => *tally = truth(&span.slice(0..span.size() / 2)),
            InventedCandidates => invent_a_nice_number(span, tally),
            ShiftedCounts => return shift_counts(outcome),
            ShiftedCountsWithRightSamples => return shift_main_counts(outcome),
            LostOnce if since == 0 => return Err(lendwatt_engine::Fault::Failed("it was lost".into())),
            LostForGood => return Err(lendwatt_engine::Fault::Failed("it was lost".into())),
            HungOnce if since == 0 => is_hung.set(true),
            SkippedBatches | LostOnce | HungOnce | HangingKernel => {}
        }
        Ok(())
    };
    FakeGpu { mischief: Rc::new(mischief), ..gpu }
}

/// With the bins to match.
fn invent_a_nice_number(span: &Span, tally: &mut Tally) {
    *tally.bins.iter_mut().find(|count| **count > 0).unwrap() -= 1;
    *tally.bins.last_mut().unwrap() += 1;
    tally.listed.push(Find { number: span.numbers().end - 1, num_uniques: span.base().get() });
}
