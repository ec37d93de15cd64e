//! The engine against devices that are slow, broken or wrong, on a fake clock.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use lendwatt_engine::{DeviceSlot, Engine, Fault, Outcome, Pace, Work};
use lendwatt_nice::{Find, Span};
use tokio::time::{advance, sleep};

use crate::fakes::{FakeGpu, engine, shift_counts, shift_main_counts, truth};
use crate::span;

pub const START: u128 = 62_000_000_000_000_001;

/// Scans with a good device in reserve, checks the answer, and returns the notices and the reserve's share.
pub async fn scan_past(bad: FakeGpu) -> (Vec<String>, f64) {
    let (engine, good, work) = (engine(), FakeGpu::new("Good GPU"), span(50, START, 100_000));
    let (_, found) = engine.scan(vec![bad.group(), good.group()], work).await.unwrap();
    assert!(Span::agree(&found, &truth(&work)));
    (engine.notices(), good.busy())
}

#[tokio::test(start_paused = true)]
async fn a_device_that_disagrees_is_dropped_and_all_its_work_redone() {
    type Mischief = fn(&mut Outcome<Span>) -> Result<(), Fault>;
    fn edit(outcome: &mut Outcome<Span>, change: impl Fn(&mut lendwatt_nice::Tally)) -> Result<(), Fault> {
        change(&mut outcome.findings);
        Ok(())
    }
    fn fake_near_miss(tally: &mut lendwatt_nice::Tally) {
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
async fn counts_that_keep_shifting_are_caught_though_every_sample_is_right() {
    let has_begun = Cell::new(false);
    let mischief = move |span: &Span, outcome: &mut Outcome<Span>| {
        // In the very last batch.
        has_begun.set(has_begun.get() || span.numbers().end == START + 100_000);
        if has_begun.get() { shift_main_counts(outcome) } else { Ok(()) }
    };
    let (notices, share) =
        scan_past(FakeGpu { mischief: Rc::new(mischief), ..FakeGpu::new("Bad GPU") }).await;
    assert!(notices[0].contains("is not the known one") && share >= 1.0, "{notices:?}");
}

#[tokio::test(start_paused = true)]
async fn a_lost_device_keeps_what_it_had_finished() {
    let lost = FakeGpu::turning_bad(START + 60_000, |_| Err(Fault::Failed("it is gone".into())));
    let (notices, share) = scan_past(lost.clone()).await;
    assert_eq!(notices, ["Bad GPU is being opened again: it is gone.", "Bad GPU was dropped: it is gone."]);
    assert_eq!(lost.openings.get(), 4);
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
    let broken = |name| FakeGpu { kernels: vec![("only", 0.0)], ..FakeGpu::new(name) }.group();
    let error = engine().scan(vec![broken("A"), broken("B")], span(10, 47, 53)).await.unwrap_err();
    assert_eq!(error.to_string(), "A was dropped: no shader. B was dropped: no shader.");
}

#[tokio::test(start_paused = true)]
async fn the_fastest_kernel_that_works_is_kept() {
    let kernels = vec![("slow", 1e5), ("broken", 0.0), ("fast", 2e5), ("middling", 1.5e5)];
    let (engine, gpu) = (engine(), FakeGpu { kernels, ..FakeGpu::new("GPU") });
    let report =
        engine.bench(vec![gpu.group()], span(50, START, 1 << 40), Duration::from_secs(1)).await.unwrap();
    assert_eq!(report.device.kernel, "fast");
    assert!((report.rate / 2e5 - 1.0).abs() < 0.01, "{}", report.rate);
    assert_eq!(engine.notices(), ["The kernel broken is not used on GPU: no shader."]);
}

#[tokio::test(start_paused = true)]
async fn the_fastest_kernel_is_kept_however_slow_readbacks_are() {
    let mut random = fastrand::Rng::with_seed(1);
    for (batches_per_launch, host_ms) in [(1, 0), (4, 0), (4, 10), (4, 25)].repeat(8) {
        let rate = f64::from(random.u32(30_000..120_000));
        let mut kernels = vec![("fast", rate), ("middling", 0.88 * rate), ("slow", 0.8 * rate)];
        random.shuffle(&mut kernels);
        let (poll, host_time) = (Duration::from_millis(100), Duration::from_millis(host_ms));
        let gpu = FakeGpu { kernels, poll, host_time, batches_per_launch, ..FakeGpu::new("GPU") };
        // The work may begin at any moment between two polls.
        sleep(Duration::from_millis(random.u64(..100))).await;
        let report = engine().bench(vec![gpu.group()], span(50, START, 1 << 40), Duration::ZERO).await;
        assert_eq!(report.unwrap().device.kernel, "fast", "{:?}", gpu.kernels);
    }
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
        let report = engine().bench(vec![gpu.group()], span(50, START, 1 << 40), time).await.unwrap();
        assert!(report.rate > 0.95 * rate, "{} of {rate}", report.rate);

        let times = gpu.batch_times.borrow();
        let settled = &times[times.len() - 200..];
        assert!(settled.iter().all(|time| (8..16).contains(&time.as_millis())), "{settled:?}");
        assert!(times.iter().all(|time| time.as_millis() < 60));
    }
}

/// Runs `task` while the device searches a job that never ends.
async fn while_searching(gpu: &FakeGpu, task: impl AsyncFnOnce(&Engine<Span>)) {
    let engine = engine();
    let _job = engine.add(span(50, START, 1 << 40));
    engine.drive(vec![gpu.group()], task(&engine)).await.unwrap();
}

fn rate_of(engine: &Engine<Span>) -> f64 {
    engine.read(|state| state.devices.rate(engine.clock.now()))
}

#[tokio::test(start_paused = true)]
async fn a_hung_device_is_opened_afresh_and_its_batches_redone() {
    let (gpu, has_hung) = (FakeGpu::new("Bad GPU"), Cell::new(false));
    let is_hung = gpu.is_hung.clone();
    let hanging = FakeGpu::turning_bad(START + 60_000, move |_| {
        is_hung.set(is_hung.get() || !has_hung.replace(true));
        Ok(())
    });
    let (notices, share) = scan_past(FakeGpu { mischief: hanging.mischief, ..gpu }).await;
    assert_eq!(
        (notices, share),
        (vec!["Bad GPU is being opened again: it gave no answer for 15 s.".into()], 0.0)
    );
}

#[tokio::test(start_paused = true)]
async fn a_device_that_is_seldom_lost_is_never_given_up() {
    let gpu = FakeGpu { kernels: vec![("only", 1e3)], ..FakeGpu::new("GPU") };
    while_searching(&gpu, async |_| {
        for _ in 0..6 {
            sleep(Duration::from_secs(100)).await;
            gpu.is_hung.set(true);
        }
    })
    .await;
    assert_eq!(gpu.openings.get(), 6);
}

#[tokio::test(start_paused = true)]
async fn threads_that_help_a_gpu_end_with_it_and_give_their_batches_back() {
    let lost = FakeGpu::turning_bad(START + 10_000, |_| Err(Fault::Failed("it is gone".into())));
    let (helper, reserve, work) = (FakeGpu::new("CPU"), FakeGpu::new("Reserve"), span(50, START, 900_000));
    let together =
        vec![DeviceSlot::Gpu(vec![lost.opener()]), DeviceSlot::Cpu { opener: helper.opener(), threads: 1 }];
    let (_, found) = engine().scan(vec![together, reserve.group()], work).await.unwrap();
    assert!(Span::agree(&found, &truth(&work)) && helper.busy() > 1.0 && reserve.busy() > 1.0);
}

#[tokio::test(start_paused = true)]
async fn a_jump_of_the_clock_is_no_hang_and_spoils_neither_batches_nor_the_rate() {
    for intensity in [100, 50] {
        let gpu = FakeGpu::new("GPU");
        while_searching(&gpu, async |engine| {
            engine.set_pace(Pace { intensity, threads: None });
            let expected = 1e3 * f64::from(intensity);
            sleep(Duration::from_secs(2)).await;
            gpu.batch_times.borrow_mut().clear();
            for _ in 0..20 {
                advance(Duration::from_secs(3600)).await;
                for _ in 0..33 {
                    sleep(Duration::from_millis(20)).await;
                    assert!(rate_of(engine) < 1.5e5, "{}", rate_of(engine));
                }
                assert!((0.7..1.4).contains(&(rate_of(engine) / expected)), "{}", rate_of(engine));
            }
            assert_eq!(engine.notices(), [""; 0]);
        })
        .await;
        let times = gpu.batch_times.borrow();
        assert!(times.iter().all(|time| (8..16).contains(&time.as_millis())), "{times:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_device_is_as_busy_as_the_live_intensity_says() {
    for (batches_per_launch, poll) in [(4, 1), (1, 5), (4, 100)] {
        let poll = Duration::from_millis(poll);
        let gpu = FakeGpu { batches_per_launch, poll, kernels: vec![("only", 3e4)], ..FakeGpu::new("GPU") };
        while_searching(&gpu, async |engine| {
            for intensity in [50, 100, 10, 80] {
                engine.set_pace(Pace { intensity, threads: None });
                sleep(Duration::from_secs(10)).await;
                let before = gpu.busy();
                sleep(Duration::from_secs(40)).await;
                let percent = (gpu.busy() - before) / 40.0 * 100.0;
                for figure in [percent, rate_of(engine) / 3e4 * 100.0] {
                    assert!(
                        (figure / f64::from(intensity) - 1.0).abs() < 0.2,
                        "{poll:?}: {figure} for {intensity}"
                    );
                }
            }
        })
        .await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_pause_closes_the_device_and_loses_nothing() {
    let (engine, gpu, work) = (engine(), FakeGpu::new("GPU"), span(50, START, 300_000));
    let pause = async {
        for (seconds, openings) in [(29, 1), (31, 2)] {
            sleep(Duration::from_secs(1)).await;
            engine.set_paused(true);
            sleep(Duration::from_secs(seconds)).await;
            assert_eq!(engine.read(|state| state.devices.device().is_none()), openings == 2);
            engine.set_paused(false);
            sleep(Duration::from_millis(10)).await;
            assert_eq!(gpu.openings.get(), openings);
        }
    };
    let (found, ()) = tokio::join!(engine.scan(vec![gpu.group()], work), pause);
    assert!(Span::agree(&found.unwrap().1, &truth(&work)) && engine.notices().is_empty());
}

#[tokio::test(start_paused = true)]
async fn losing_every_gpu_is_told_apart_from_having_none() {
    let none = lendwatt_engine::DeviceOpener::closed("The GPU", Fault::Unavailable("there is none".into()));
    let lost = FakeGpu::turning_bad(START + 20_000, |_| Err(Fault::Failed("it is gone".into())));
    for (first, is_loss) in [(vec![DeviceSlot::Gpu(vec![none])], false), (lost.group(), true)] {
        let (engine, cpu) = (engine(), DeviceSlot::Cpu { opener: FakeGpu::new("CPU").opener(), threads: 1 });
        engine.scan(vec![first, vec![cpu]], span(50, START, 50_000)).await.unwrap();
        assert_eq!(engine.read(|state| state.devices.has_lost_gpus), is_loss);
    }
}

/// Wakes only on the ticks of Windows' timer.
struct CoarseClock(tokio::time::Instant);

impl lendwatt_engine::Clock for CoarseClock {
    fn now(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) -> futures_util::future::LocalBoxFuture<'static, ()> {
        let due = (self.now() + duration).as_micros().next_multiple_of(15_625);
        Box::pin(tokio::time::sleep_until(self.0 + Duration::from_micros(due as u64)))
    }
}

#[tokio::test(start_paused = true)]
async fn the_intensity_holds_with_a_coarse_timer() {
    for intensity in [25, 50, 80, 95] {
        let (engine, gpu) =
            (Engine::new(Rc::new(CoarseClock(tokio::time::Instant::now())), 7), FakeGpu::new("GPU"));
        engine.set_pace(Pace { intensity, threads: None });
        let measured =
            engine.bench(vec![gpu.group()], span(50, START, 100_000), Duration::from_secs(10)).await;
        let percent = measured.unwrap().rate / 1e3;
        assert!((percent / f64::from(intensity) - 1.0).abs() < 0.03, "{percent} for {intensity}");
    }
}

#[tokio::test(start_paused = true)]
async fn raising_the_intensity_ends_a_rest_at_once() {
    let gpu = FakeGpu::new("GPU");
    while_searching(&gpu, async |engine| {
        sleep(Duration::from_secs(1)).await;
        engine.set_pace(Pace { intensity: 1, threads: None });
        sleep(Duration::from_secs(1)).await;
        let before = gpu.busy();
        engine.set_pace(Pace::default());
        sleep(Duration::from_secs(1)).await;
        assert!(before < 1.2 && gpu.busy() - before > 0.95, "{before} then {}", gpu.busy());
    })
    .await;
}

/// A workload whose every search finds nothing, and which therefore has no case to test a kernel on.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Blind(u64);

impl std::fmt::Display for Blind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} candidates", self.0)
    }
}

impl Work for Blind {
    const NAME: &str = "blind";
    type Kind = ();
    type Findings = ();
    type Flaw = std::convert::Infallible;

    fn kind(&self) {}
    fn size(&self) -> u64 {
        self.0
    }
    fn slice(&self, offsets: std::ops::Range<u64>) -> Self {
        Self(offsets.end - offsets.start)
    }
    fn merge((): &mut (), (): &()) {}
    fn search_plainly(&self) {}
    fn search_with_simd(&self, _: fearless_simd::Level) {}
    fn known_answer_cases((): ()) -> Vec<Self> {
        Vec::new()
    }
    fn verify(&self, (): &(), _: bool) -> Result<(), Self::Flaw> {
        Ok(())
    }
    fn agree((): &(), (): &()) -> bool {
        true
    }
}

#[tokio::test(start_paused = true)]
async fn a_self_test_does_not_pass_on_no_case_at_all() {
    let gpu = FakeGpu::new("GPU");
    let error = engine().scan(vec![gpu.group()], Blind(1000)).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "GPU was dropped: it failed its self-test: no case with a known answer was found."
    );
    assert_eq!(gpu.busy(), 0.0);
}
