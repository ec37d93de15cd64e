//! What the engine does about a fast kernel's wrong answers.

use std::cell::Cell;
use std::rc::Rc;

use lendwatt_engine::{DeviceLoss, Outcome, Work};
use lendwatt_quantus::Span;

use crate::fakes::{FakeGpu, engine, truth};

/// Its batches take 12 ms for the smallest size, so the work is this many of them.
const BATCHES: u64 = 300;

fn work() -> Span {
    Span::for_bench().slice(0..16 * BATCHES)
}

/// Spoils every so many batches of the work, or of the known answers too.
fn wrong_once_in(batches: u32, spares_known_answers: bool) -> FakeGpu<Span> {
    let count = Cell::new(0u32);
    let mischief = move |span: &Span, outcome: &mut Outcome<Span>| {
        if !(spares_known_answers && Span::known_answer_cases(span.kind()).contains(span)) {
            count.set(count.get() + 1);
            if count.get().is_multiple_of(batches) {
                outcome.sample.as_mut().unwrap().1.checksum ^= 1;
                outcome.findings.checksum ^= 1;
            }
        }
        Ok(())
    };
    FakeGpu { mischief: Rc::new(mischief), ..FakeGpu::new("Card") }
}

struct Report {
    redone: u64,
    kernel: &'static str,
    notices: Vec<String>,
}

async fn search(fast: FakeGpu<Span>, exact: FakeGpu<Span>) -> Result<Report, DeviceLoss> {
    let kernels = vec![("fast", 1000.0), ("slow", 500.0)];
    let card = FakeGpu { kernels, fast_kernel: Some(("fast", Rc::new(exact))), ..fast };
    let engine = engine();
    let search = async {
        assert_eq!(engine.add(work()).findings().await.unwrap(), truth(&work()));
        let card = engine.read(|state| state.devices.devices(engine.clock.now())).remove(0);
        Report { redone: card.redone, kernel: card.device.kernel, notices: engine.notices() }
    };
    engine.drive(vec![card.group()], search).await
}

#[tokio::test(start_paused = true)]
async fn a_rare_wrong_batch_is_redone_and_counted() {
    let report = search(wrong_once_in(110, true), FakeGpu::new("Card")).await.unwrap();
    assert_eq!((report.redone, report.kernel, report.notices), (2, "fast", vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_kernel_that_is_often_redone_is_dropped_and_the_card_goes_on() {
    for batches in [1, 10] {
        let report = search(wrong_once_in(batches, true), FakeGpu::new("Card")).await.unwrap();
        assert!((11..=14).contains(&report.redone), "{}", report.redone);
        assert_eq!((report.kernel, report.notices.len()), ("slow", 1));
        assert!(
            report.notices[0].starts_with("The kernel fast is not used on Card: too many of its batches")
        );
    }
}

#[tokio::test(start_paused = true)]
async fn neither_form_hides_the_other_in_the_self_test() {
    for (fast, exact) in
        [(wrong_once_in(1, false), FakeGpu::new("Card")), (FakeGpu::new("Card"), wrong_once_in(1, false))]
    {
        let report = search(fast, exact).await.unwrap();
        assert_eq!((report.redone, report.kernel), (0, "slow"));
        assert!(
            report.notices[0].starts_with("The kernel fast is not used on Card: it failed its self-test")
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_wrong_answer_of_the_exact_form_drops_the_card() {
    let loss = search(wrong_once_in(5, true), wrong_once_in(1, true)).await.err().unwrap();
    assert!(loss.to_string().starts_with("Card was dropped: it gave a wrong answer"), "{loss}");
}
