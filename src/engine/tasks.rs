//! Work with no server: scanning a range, and measuring a rate.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;

use super::meter::Reading;
use super::{DeviceInUse, Engine, Tier, Work};

/// Trying a device's kernels normally takes a second or two.
const LONGEST_WARM_UP: Duration = Duration::from_secs(10);
/// The last kernel to be tried may still have flights out for this long.
const LANDING_TIME: Duration = Duration::from_millis(250);
/// Enough copies of a small range to fill every flight.
const BENCH_JOBS: usize = 32;

#[derive(Debug, Serialize)]
pub struct BenchReport {
    #[serde(flatten)]
    pub device: DeviceInUse,
    pub rate: f64,
}

impl<W: Work> Engine<W> {
    /// Gives the back end that ended the search, and the findings.
    pub async fn scan(&self, tiers: Vec<Tier<W>>, work: W) -> Result<(&'static str, W::Findings), String> {
        self.drive(tiers, async {
            let findings = self.add(work).findings().await.unwrap_or_default();
            (self.opened_device().await.backend, findings)
        })
        .await
    }

    /// Searches `work` over and over. The rate is by the wall clock, with readbacks and all checks included.
    pub async fn bench(&self, tiers: Vec<Tier<W>>, work: W, time: Duration) -> Result<BenchReport, String> {
        self.drive(tiers, async {
            tokio::select! {
                biased;
                report = self.measure(time) => report,
                never = self.repeat(work) => never,
            }
        })
        .await
    }

    async fn repeat<T>(&self, work: W) -> T {
        let mut jobs = VecDeque::new();
        loop {
            jobs.resize_with(BENCH_JOBS, || self.add(work.clone()));
            jobs[0].findings().await;
            jobs.pop_front();
        }
    }

    async fn measure(&self, time: Duration) -> BenchReport {
        loop {
            self.until(|state| state.crew.searched() > 0).await;
            tokio::select! {
                biased;
                () = self.until(|state| state.crew.is_tuned()) => {}
                () = self.clock.sleep(LONGEST_WARM_UP) => {}
            }
            self.clock.sleep(LANDING_TIME).await;
            // From one landing to another, so that no work is counted without its time.
            let (began, device) = self.next_landing().await;
            self.clock.sleep(time).await;
            let (ended, last_device) = self.next_landing().await;
            // After a fall-back the figure would belong to neither device, so measure again.
            if let Some(device) = device.filter(|device| Some(device) == last_device.as_ref()) {
                return BenchReport { device, rate: ended.rate_since(began) };
            }
        }
    }

    async fn next_landing(&self) -> (Reading, Option<DeviceInUse>) {
        let before = self.read(|state| state.crew.searched());
        self.until(|state| state.crew.searched() > before).await;
        self.read(|state| (state.crew.reading(), state.crew.device()))
    }
}
