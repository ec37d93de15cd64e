//! A GPU that is restarted under an API that does not say so, as Metal through wgpu.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::FutureExt;
use lendwatt_devices::gpu::{Dispatch, GpuWork, Program, Reading, load_with_exact_form};
use lendwatt_engine::{Batch, Fault, Mismatch, Outcome, Work};
use lendwatt_nice::Span;

use crate::engine::{START, scan_past};
use crate::fakes::{FakeGpu, shift_counts};
use crate::span;

/// Its every word of output is the same.
struct Filler {
    word: u32,
    output_words: usize,
    hides_restarts: bool,
}

impl Program for Filler {
    fn run(&self, dispatches: &[Dispatch]) -> Reading {
        std::future::ready(Ok(vec![self.word; dispatches.len() * self.output_words])).boxed_local()
    }

    fn hides_restarts(&self) -> bool {
        self.hides_restarts
    }
}

async fn assert_only_zeros_are_blank<W: GpuWork>(work: W) {
    let output_words = W::output_words(work.kind());
    for (word, hides_restarts, is_blank) in [(0, true, true), (0, false, false), (1, true, false)] {
        let compile = async |_| Ok(Rc::new(Filler { word, output_words, hides_restarts }) as Rc<dyn Program>);
        let kernel = load_with_exact_form::<W>("any", compile).await.unwrap();
        let readback = kernel.launch(&[Batch { work: work.clone(), sample_at: 0 }]).await;
        assert_eq!(matches!(readback, Err(Fault::WrongAnswer(Mismatch::Blank(_)))), is_blank, "{work}");
    }
}

#[tokio::test]
async fn zeros_are_told_from_other_wrong_answers_only_where_a_restart_is_hidden() {
    assert_only_zeros_are_blank(span(50, START, 1000)).await;
    let field = lendwatt_nice::only::Field::new(crate::base(20), 58_945, 100_000).unwrap();
    assert_only_zeros_are_blank(field.slice(0..1)).await;
    assert_only_zeros_are_blank(
        lendwatt_quantus::Span::known_answer_cases(lendwatt_quantus::Walk::Consecutive).remove(0),
    )
    .await;
}

fn blank() -> Result<(), Fault> {
    Err(Fault::WrongAnswer(Mismatch::Blank("a batch".into())))
}

/// Blank at its first batch past the middle, and then as `later` leaves it.
fn restarted(later: fn(&mut Outcome<Span>) -> Result<(), Fault>) -> FakeGpu {
    let has_restarted = Cell::new(false);
    FakeGpu::turning_bad(
        START + 60_000,
        move |outcome| {
            if has_restarted.replace(true) { later(outcome) } else { blank() }
        },
    )
}

#[tokio::test(start_paused = true)]
async fn a_gpu_that_is_blank_once_is_opened_again_and_keeps_its_work() {
    let gpu = restarted(|_| Ok(()));
    let (notices, reserves_share) = scan_past(gpu.clone()).await;
    assert!(notices.len() == 1 && notices[0].starts_with("Bad GPU is being opened again"), "{notices:?}");
    assert_eq!((gpu.openings.get(), reserves_share), (2, 0.0));
}

#[tokio::test(start_paused = true)]
async fn a_gpu_that_stays_blank_or_comes_back_wrong_is_dropped_and_all_its_work_redone() {
    for (gpu, openings) in [(restarted(|_| blank()), 4), (restarted(shift_counts), 2)] {
        let (notices, reserves_share) = scan_past(gpu.clone()).await;
        assert!(notices.last().unwrap().starts_with("Bad GPU was dropped"), "{notices:?}");
        assert_eq!(gpu.openings.get(), openings);
        assert!(reserves_share >= 1.0, "{reserves_share}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_gpu_that_is_blank_in_its_first_self_test_gets_no_second() {
    let gpu = FakeGpu { mischief: Rc::new(|_, _| blank()), ..FakeGpu::new("Bad GPU") };
    let (notices, _) = scan_past(gpu.clone()).await;
    assert!(notices[0].starts_with("Bad GPU was dropped"), "{notices:?}");
    assert_eq!(gpu.openings.get(), 1);
}
