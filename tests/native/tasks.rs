//! What a scan or a benchmark reports, and how it takes orders, on a fake clock.

use std::time::Duration;

use futures_util::future::join;
use lendwatt_engine::{BenchTimer, Pace};
use lendwatt_nice::Tally;
use tokio::time::sleep;

use crate::fakes::{FakeGpu, engine, shift_counts};
use crate::span;

const START: u128 = 62_000_000_000_000_001;
const SECOND: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn a_scan_tells_its_progress_and_stands_still_while_paused() {
    let engine = engine();
    let user = async {
        sleep(SECOND).await;
        let status = engine.scan_status();
        assert!((0.3..0.34).contains(&status.progress.unwrap()), "{status:?}");
        assert!((1.9..2.3).contains(&status.seconds_left.unwrap()), "{status:?}");

        engine.set_paused(true);
        sleep(SECOND).await;
        let paused_at = engine.scan_status().progress.unwrap();
        sleep(60 * SECOND).await;
        assert_eq!(engine.scan_status().progress, Some(paused_at));
        engine.set_paused(false);
    };
    let scan = engine.scan(vec![FakeGpu::new("GPU").group()], span(50, START, 300_000));
    let (_, found) = join(scan, user).await.0.unwrap();
    assert_eq!(found.bins.iter().sum::<u64>(), 300_000);
}

#[tokio::test(start_paused = true)]
async fn what_was_folded_from_a_faulty_device_is_forgotten() {
    let groups =
        vec![FakeGpu::turning_bad(START + 60_000, shift_counts).group(), FakeGpu::new("Good").group()];
    let note = |counts: &mut Vec<u64>, tally: &Tally| counts.push(tally.bins.iter().sum());
    let (_, _, counts) = engine().scan_and_fold(groups, span(50, START, 100_000), note).await.unwrap();
    assert!(counts.is_sorted() && counts.len() > 10, "{counts:?}");
    assert_eq!(counts.last(), Some(&100_000));
}

#[tokio::test(start_paused = true)]
async fn a_benchmark_measures_again_after_a_pause_or_a_new_pace() {
    for (is_paused, intensity) in [(true, 100), (false, 50)] {
        let engine = engine();
        let timer = BenchTimer::new(4 * SECOND);
        let user = async {
            assert_eq!(engine.bench_status(&timer).progress, None);
            sleep(3 * SECOND).await;
            assert!((0.2..0.75).contains(&engine.bench_status(&timer).progress.unwrap()));
            engine.set_pace(Pace { intensity, ..Pace::default() });
            engine.set_paused(is_paused);
            sleep(3 * SECOND).await;
            engine.set_paused(false);
        };
        let bench = engine.bench_by(vec![FakeGpu::new("GPU").group()], span(50, START, 1 << 40), &timer);
        let report = join(bench, user).await.0.unwrap();
        let expected = 1e3 * f64::from(intensity);
        assert!((report.rate / expected - 1.0).abs() < 0.06, "{} at {intensity}%", report.rate);
    }
}
