//! The engine against cards that come and go, have twins, or are hard to keep busy.

use std::time::Duration;

use lendwatt_engine::{DeviceSlot, Work};
use lendwatt_nice::Span;
use tokio::time::sleep;

use crate::fakes::{FakeGpu, engine, shift_counts, truth};
use crate::span;

const START: u128 = 62_000_000_000_000_001;

fn slow(name: &'static str) -> FakeGpu {
    FakeGpu { kernels: vec![("only", 1e3)], ..FakeGpu::new(name) }
}

#[tokio::test(start_paused = true)]
async fn a_kernel_that_hangs_is_left_out_and_the_card_goes_on() {
    for hanging in ["first", "second"] {
        let kernels = vec![("first", 1e5), ("second", 1e5), ("third", 2e5)];
        let (engine, gpu) =
            (engine(), FakeGpu { kernels, hanging_kernel: Some(hanging), ..FakeGpu::new("GPU") });
        let work = span(50, START, 500_000);
        let (_, found) = engine.scan(vec![gpu.group()], work).await.unwrap();
        assert!(Span::agree(&found, &truth(&work)) && gpu.openings.get() == 2);
        assert!(engine.notices()[0].starts_with(&format!("The kernel {hanging} is not used")));
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_card_that_never_passed_its_self_test_gets_its_next_api() {
    let always_wrong =
        FakeGpu { mischief: std::rc::Rc::new(|_, it| shift_counts(it)), ..FakeGpu::new("GPU") };
    for (first_api, openings) in [(always_wrong, 1), (FakeGpu::turning_bad(START + 9000, shift_counts), 0)] {
        let (next_api, cpu) = (FakeGpu::new("GPU"), FakeGpu::new("CPU"));
        let card = vec![DeviceSlot::Gpu(vec![first_api.opener(), next_api.opener()])];
        engine().scan(vec![card, cpu.group()], span(50, START, 50_000)).await.unwrap();
        assert_eq!((next_api.openings.get(), cpu.openings.get()), (openings, 1 - openings));
    }
}

#[tokio::test(start_paused = true)]
async fn a_wrong_card_does_not_undo_its_twins_work() {
    let lost = FakeGpu::turning_bad(START + 60_000, |_| Err(lendwatt_engine::Fault::Failed("lost".into())));
    let twin = FakeGpu { place: Some("1"), ..lost };
    let wrong = FakeGpu { place: Some("2"), ..FakeGpu::turning_bad(START + 80_000, shift_counts) };
    let (engine, cpu) = (engine(), FakeGpu::new("CPU"));
    let (first, second) = (engine.add(span(50, START, 50_000)), engine.add(span(50, START + 70_000, 30_000)));
    let both = async { (second.findings().await, first.findings().await) };
    engine.drive(vec![twin.group(), wrong.group(), cpu.group()], both).await.unwrap();
    assert!((cpu.busy() - 0.3).abs() < 0.1, "{}", cpu.busy());
}

#[tokio::test(start_paused = true)]
async fn a_card_that_was_gone_is_taken_up_again() {
    for is_beside in [false, true] {
        let (engine, gpu, other) = (engine(), slow("GPU"), slow("Other"));
        let _job = engine.add(span(50, START, 1 << 40));
        let together = vec![DeviceSlot::Gpu(vec![gpu.opener()]), DeviceSlot::Gpu(vec![other.opener()])];
        let groups = if is_beside { vec![together] } else { vec![gpu.group(), other.group()] };
        let busy_for = async |seconds| {
            let before = [gpu.busy(), other.busy()];
            sleep(Duration::from_secs(seconds)).await;
            [gpu.busy() > before[0], other.busy() > before[1]]
        };
        let story = async {
            for (is_unplugged, expected) in
                [(false, [true, is_beside]), (true, [false, true]), (false, [true, is_beside])]
            {
                gpu.is_unplugged.set(is_unplugged);
                busy_for(200).await;
                assert_eq!(busy_for(5).await, expected);
            }
        };
        engine.drive(groups, story).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_workgroup_or_readback_is_not_taken_for_a_slow_card() {
    // As for the detailed search, the nice-only one, and Quantus.
    for (unit, batches_per_launch) in [(16, 4), (1, 4), (16, 1)] {
        for (workgroup_ms, poll_ms) in
            [2, 7, 13, 25].into_iter().flat_map(|ms| [1, 50, 100].map(|poll| (ms, poll)))
        {
            let (wave, poll) = (64 * unit, Duration::from_millis(poll_ms));
            let rate = wave as f64 * 1e3 / f64::from(workgroup_ms);
            let gpu: FakeGpu = FakeGpu {
                unit,
                wave,
                poll,
                batches_per_launch,
                kernels: vec![("only", rate)],
                ..FakeGpu::new("GPU")
            };
            let engine = engine();
            let _job = engine.add(span(50, START, 1 << 40));
            let measure = async {
                sleep(Duration::from_secs(15)).await;
                gpu.started.borrow_mut().clear();
                sleep(Duration::from_secs(10)).await;
                gpu.started.borrow().iter().map(|(work, _)| work.size()).sum::<u64>() as f64 / 10.0 / rate
            };
            let share = engine.drive(vec![gpu.group()], measure).await.unwrap();
            assert!(
                share >= 0.8,
                "{share} with {unit}, {batches_per_launch}, {workgroup_ms} ms and {poll:?}"
            );
        }
    }
}
