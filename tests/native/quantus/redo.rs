//! What the engine does about a fast kernel's wrong answers.

use std::cell::Cell;
use std::rc::Rc;

use lendwatt_engine::{DeviceLoss, DeviceSlot, Outcome, Work};
use lendwatt_offline::parity::Parity;
use lendwatt_quantus::{Span, Walk};

use crate::fakes::{FakeGpu, engine, truth};

/// Its batches take 12 ms for the smallest size, so the work is this many of them.
const BATCHES: u64 = 300;

fn work() -> Span {
    Span::for_bench().slice(0..16 * BATCHES)
}

/// Spoils every so many batches of the work, or of the known answers too.
fn wrong_once_in(batches: u32, spares_known_answers: bool) -> FakeGpu<Span> {
    let count = Cell::new(0u32);
    let known_answers = Span::known_answer_cases(Walk::Line);
    let mischief = move |span: &Span, outcome: &mut Outcome<Span>| {
        if !(spares_known_answers && known_answers.contains(span)) {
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

fn card_of(fast: FakeGpu<Span>, exact: FakeGpu<Span>) -> FakeGpu<Span> {
    let kernels = vec![("fast", 1000.0), ("slow", 500.0)];
    FakeGpu { kernels, fast_kernel: Some(("fast", Rc::new(exact))), ..fast }
}

/// As with `--kernel fast`.
fn with_only(fast: FakeGpu<Span>) -> FakeGpu<Span> {
    FakeGpu { kernels: vec![("fast", 1000.0)], ..card_of(fast, FakeGpu::new("Card")) }
}

async fn search(fast: FakeGpu<Span>, exact: FakeGpu<Span>) -> Result<Report, DeviceLoss> {
    let card = card_of(fast, exact);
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

#[tokio::test(start_paused = true)]
async fn a_named_kernel_that_is_often_redone_drops_its_card_for_that_reason() {
    let card = with_only(wrong_once_in(2, true));
    let loss = engine().scan(vec![card.group()], work()).await.unwrap_err();
    assert!(loss.to_string().contains("too many batches of fast were wrong"), "{loss}");
    assert_eq!(card.openings.get(), 1);
}

#[tokio::test(start_paused = true)]
async fn of_two_like_cards_only_the_wrong_one_loses_its_kernel_and_is_named() {
    let cards = [("0000:01:00.0", FakeGpu::new("Card")), ("0000:02:00.0", wrong_once_in(1, true))]
        .map(|(place, fast)| FakeGpu { place: Some(place), ..card_of(fast, FakeGpu::new("Card")) });
    let group = Vec::from_iter(cards.iter().map(|card| DeviceSlot::Gpu(vec![card.opener()])));
    let engine = engine();
    let search = async {
        engine.add(work()).findings().await.unwrap();
        engine.read(|state| state.devices.devices(engine.clock.now()))
    };
    let mut cards = engine.drive(vec![group], search).await.unwrap();
    cards.sort_by_key(|card| card.bus.clone());
    let kernels = Vec::from_iter(cards.iter().map(|card| (card.device.kernel, card.redone > 0)));
    assert_eq!(kernels, [("fast", false), ("slow", true)]);
    let notices = engine.notices();
    assert!(notices.len() == 1 && notices[0].contains("on Card (0000:02:00.0): too many"), "{notices:?}");
}

#[tokio::test(start_paused = true)]
async fn a_kernel_that_was_wrong_in_one_run_is_tried_again_in_the_next() {
    for spares_known_answers in [false, true] {
        let remembered = Rc::default();
        for (is_wrong, expected) in [(true, "slow"), (false, "fast"), (true, "slow"), (false, "fast")] {
            let fast = if is_wrong { wrong_once_in(1, spares_known_answers) } else { FakeGpu::new("Card") };
            let report =
                search(FakeGpu { remembered: Some(Rc::clone(&remembered)), ..fast }, FakeGpu::new("Card"));
            assert_eq!(report.await.unwrap().kernel, expected);
        }
        assert_eq!(remembered.take().as_deref(), Some("fast"));
    }
}

#[tokio::test(start_paused = true)]
async fn selftest_fails_a_kernel_with_one_batch_redone() {
    let parity = Parity::new(work().slice(0..16 * 5));
    parity.check(vec![with_only(FakeGpu::new("Card")).group()]).await.unwrap();
    let error = parity.check(vec![with_only(wrong_once_in(3, true)).group()]).await.unwrap_err();
    assert!(error.to_string().starts_with("the exact kernel had to redo"), "{error}");
}
