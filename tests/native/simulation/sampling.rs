//! The odds that the checks catch one number counted in the wrong bin, once.

use std::cell::Cell;
use std::rc::Rc;

use fastrand::Rng;
use lendwatt_engine::SystemClock;
use lendwatt_engine::{Engine, Outcome, Work};
use lendwatt_nice::{Span, Tally, reference};

use crate::fakes::{FakeGpu, SAMPLE_SIZE, truth};
use crate::span;

const TRIALS: u64 = 1000;

#[tokio::test(start_paused = true)]
async fn a_one_off_error_that_keeps_the_sum_is_caught_only_if_it_is_in_the_sample() {
    let (mut random, field) = (Rng::with_seed(1), span(20, 70_000, 5000));
    let (mut caught, expected, right) = (0.0, Rc::new(Cell::new(0.0)), truth(&field));
    for trial in 0..TRIALS {
        // Late in the field, where batches have reached their full size.
        let (victim, odds) = (field.numbers().end - random.u128(1..2000), expected.clone());
        let miscount = move |tally: &mut Tally| {
            let bin = reference::num_uniques(field.base(), victim) as usize - 1;
            tally.bins[bin] -= 1;
            tally.bins[bin - 1] += 1;
        };
        let mischief = move |batch: &Span, outcome: &mut Outcome<Span>| {
            if batch.numbers().contains(&victim) {
                odds.set(odds.get() + SAMPLE_SIZE as f64 / batch.size() as f64);
                miscount(&mut outcome.findings);
                let sample = outcome.sample.as_mut().filter(|(sample, _)| sample.numbers().contains(&victim));
                sample.into_iter().for_each(|(_, tally)| miscount(tally));
            }
            Ok(())
        };
        let gpu =
            FakeGpu { mischief: Rc::new(mischief), kernels: vec![("only", 4e4)], ..FakeGpu::new("GPU") };
        match Engine::new(Rc::new(SystemClock::default()), trial).scan(vec![gpu.group()], field).await {
            Ok((_, found)) => assert!(!Span::agree(&found, &right)),
            Err(_) => caught += 1.0,
        }
    }
    let expected = expected.get();
    println!(
        "{caught} of {TRIALS} errors were caught. The samples' share of their batches predicts {expected:.0}."
    );
    assert!((caught - expected).abs() < 3.0 * expected.sqrt());
}
