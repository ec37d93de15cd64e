//! The engine against devices that are slow, broken or wrong, on a fake clock.

use std::rc::Rc;
use std::time::Duration;

use lendwatt::engine::{Fault, Outcome, Work};
use lendwatt::nice::{Find, Span};

use crate::fakes::{FakeGpu, engine, shift_counts, truth};
use crate::span;

const START: u128 = 62_000_000_000_000_001;

/// Scans with a good device in reserve, checks the answer, and returns the notices and the reserve's share.
async fn scan_past(bad: FakeGpu) -> (Vec<String>, f64) {
    let (engine, good, work) = (engine(), FakeGpu::new("Good GPU"), span(50, START, 100_000));
    let (_, found) = engine.scan(vec![bad.tier(), good.tier()], work).await.unwrap();
    assert!(Span::agree(&found, &truth(&work)));
    (engine.notices(), good.batch_times.borrow().iter().sum::<Duration>().as_secs_f64())
}

#[tokio::test(start_paused = true)]
async fn a_device_that_disagrees_is_dropped_and_all_its_work_redone() {
    type Mischief = fn(&mut Outcome<Span>) -> Result<(), Fault>;
    fn edit(outcome: &mut Outcome<Span>, change: impl Fn(&mut lendwatt::nice::Tally)) -> Result<(), Fault> {
        change(&mut outcome.findings);
        Ok(())
    }
    fn fake_near_miss(tally: &mut lendwatt::nice::Tally) {
        *tally.bins.iter_mut().find(|count| **count > 0).unwrap() -= 1;
        tally.bins[46] += 1;
    }
    let cases: [(Mischief, &str); 5] = [
        (shift_counts, "the CPU got another answer"),
        (|outcome| edit(outcome, |tally| tally.bins.fill(0)), "the bins count 0 numbers"),
        (|outcome| edit(outcome, fake_near_miss), "0 numbers with 47 uniques are listed, not 1"),
        (
            |outcome| {
                edit(outcome, |tally| {
                    fake_near_miss(tally);
                    tally.listed.push(Find { num_uniques: 47, ..tally.best.unwrap() });
                })
            },
            "uniques, not 47",
        ),
        (
            |outcome| {
                outcome.truncated = true;
                Ok(())
            },
            "one candidate cannot fill the list",
        ),
    ];
    for (mischief, reason) in cases {
        let (notices, share) = scan_past(FakeGpu::turning_bad(START + 60_000, mischief)).await;
        assert!(notices[0].starts_with("Bad GPU was dropped") && notices[0].contains(reason), "{notices:?}");
        assert!(share >= 1.0, "{share}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_lost_device_keeps_what_it_had_finished() {
    let lost = FakeGpu::turning_bad(START + 60_000, |_| Err(Fault::Failed("it is gone".into())));
    let (notices, share) = scan_past(lost).await;
    assert_eq!(notices, ["Bad GPU was dropped: it is gone."]);
    assert!((0.4..0.6).contains(&share), "{share}");
}

#[tokio::test(start_paused = true)]
async fn a_failed_self_test_gets_no_real_work() {
    let mischief = |span: &Span, outcome: &mut Outcome<Span>| {
        assert!(!(START..START + 100_000).contains(&span.numbers().start));
        outcome.sample = None;
        shift_counts(outcome)
    };
    let (notices, _) = scan_past(FakeGpu { mischief: Rc::new(mischief), ..FakeGpu::new("Bad GPU") }).await;
    assert!(notices[0].contains("failed its self-test"), "{notices:?}");
}

#[tokio::test(start_paused = true)]
async fn with_no_device_left_every_reason_is_given() {
    let broken = |name| FakeGpu { kernels: vec![("only", 0.0)], ..FakeGpu::new(name) }.tier();
    let error = engine().scan(vec![broken("A"), broken("B")], span(10, 47, 53)).await.unwrap_err();
    assert_eq!(error, "A was dropped: no shader. B was dropped: no shader.");
}

#[tokio::test(start_paused = true)]
async fn the_fastest_kernel_that_works_is_kept() {
    let kernels = vec![("slow", 1e5), ("broken", 0.0), ("fast", 2e5), ("middling", 1.5e5)];
    let (engine, gpu) = (engine(), FakeGpu { kernels, ..FakeGpu::new("GPU") });
    let report =
        engine.bench(vec![gpu.tier()], span(50, START, 1 << 40), Duration::from_secs(1)).await.unwrap();
    assert_eq!(report.device.kernel, "fast");
    assert!((report.rate / 2e5 - 1.0).abs() < 0.01, "{}", report.rate);
    assert_eq!(engine.notices(), ["The kernel broken is not used on GPU: no shader."]);
}

#[tokio::test(start_paused = true)]
async fn batches_take_8_to_16_ms_and_keep_the_device_busy_however_slow_readbacks_are() {
    for (rate, poll) in [(2e4, 1), (1e6, 1), (1e6, 100)] {
        let gpu = FakeGpu {
            kernels: vec![("only", rate)],
            poll: Duration::from_millis(poll),
            ..FakeGpu::new("GPU")
        };
        let time = Duration::from_secs(5);
        let report = engine().bench(vec![gpu.tier()], span(50, START, 1 << 40), time).await.unwrap();
        assert!(report.rate > 0.95 * rate, "{} of {rate}", report.rate);

        let times = gpu.batch_times.borrow();
        let settled = &times[times.len() - 200..];
        assert!(settled.iter().all(|time| (8..16).contains(&time.as_millis())), "{settled:?}");
        assert!(times.iter().all(|time| time.as_millis() < 60));
    }
}
