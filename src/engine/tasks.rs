//! Work with no server: scanning a range, and measuring a rate.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::meter::Reading;
use super::{DeviceInUse, DeviceLoss, Engine, FallbackGroup, State, Work};

/// Trying a device's kernels normally takes a second or two, but over ten where readbacks are slow.
const LONGEST_WARM_UP: Duration = Duration::from_secs(18);
/// The last kernel to be tried may still have launches out for this long.
const COMPLETION_TIME: Duration = Duration::from_millis(250);
/// Enough copies of a small range to fill every launch.
const BENCH_JOBS: usize = 32;

#[derive(Debug, Serialize, TS)]
#[ts(rename = "BenchResult")]
pub struct BenchReport {
    #[serde(flatten)]
    pub device: DeviceInUse,
    /// Numbers or hashes per second of wall-clock time, readback included.
    pub rate: f64,
}

/// How far a scan or a benchmark has come.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TaskProgress")]
pub struct TaskStatus {
    pub device: Option<DeviceInUse>,
    pub notices: Vec<String>,
    pub rate: f64,
    /// From 0 to 1. Absent while the device is prepared, or a benchmark warms up.
    pub progress: Option<f64>,
    pub seconds_left: Option<f64>,
}

/// How long a benchmark measures for, and since when it has.
pub struct BenchTimer {
    time: Duration,
    began: Cell<Option<Duration>>,
}

impl BenchTimer {
    pub fn new(time: Duration) -> Self {
        Self { time, began: Cell::default() }
    }
}

impl<W: Work> Engine<W> {
    /// Gives the back end that ended the search, and the findings.
    pub async fn scan(
        &self,
        groups: Vec<FallbackGroup<W>>,
        work: W,
    ) -> Result<(&'static str, W::Findings), DeviceLoss> {
        let (backend, findings, ()) = self.scan_and_fold(groups, work, |(), _| {}).await?;
        Ok((backend, findings))
    }

    /// As [`Self::scan`], and `step` sees the findings whenever they grow, so that slow work on them keeps the
    /// scan's pace. Its state is reset if a faulty device's work is begun again.
    pub async fn scan_and_fold<S: Default>(
        &self,
        groups: Vec<FallbackGroup<W>>,
        work: W,
        step: impl Fn(&mut S, &W::Findings),
    ) -> Result<(&'static str, W::Findings, S), DeviceLoss> {
        self.drive(groups, async {
            let job = self.add(work);
            let (attempt, folded) = (Cell::new(job.attempt()), RefCell::default());
            let fold = |findings: &W::Findings| {
                if attempt.replace(job.attempt()) != job.attempt() {
                    folded.take();
                }
                step(&mut folded.borrow_mut(), findings);
                false
            };
            job.changes_so(fold).await;
            let findings = job.findings().await.unwrap_or_default();
            (self.opened_device().await.backend, findings, folded.take())
        })
        .await
    }

    pub fn scan_status(&self) -> TaskStatus {
        let status = self.task_status();
        self.read(|State { queue, devices, .. }| {
            match queue.jobs().next().filter(|job| status.device.is_some() || job.searched > 0) {
                Some(job) => TaskStatus {
                    progress: Some(job.searched as f64 / job.work.size().max(1) as f64),
                    seconds_left: devices
                        .seconds_for((job.work.size() - job.searched) as f64, self.clock.now()),
                    ..status
                },
                None => status,
            }
        })
    }

    /// Searches `work` over and over. The rate is by the wall clock, with readbacks and all checks included.
    pub async fn bench(
        &self,
        groups: Vec<FallbackGroup<W>>,
        work: W,
        time: Duration,
    ) -> Result<BenchReport, DeviceLoss> {
        self.bench_by(groups, work, &BenchTimer::new(time)).await
    }

    /// As [`Self::bench`], with a timer for [`Self::bench_status`] to read.
    pub async fn bench_by(
        &self,
        groups: Vec<FallbackGroup<W>>,
        work: W,
        timer: &BenchTimer,
    ) -> Result<BenchReport, DeviceLoss> {
        self.drive(groups, async {
            tokio::select! {
                biased;
                report = self.measure_at_one_pace(timer) => report,
                never = self.repeat(work) => never,
            }
        })
        .await
    }

    pub fn bench_status(&self, BenchTimer { time, began }: &BenchTimer) -> TaskStatus {
        let spent = began.get().map(|began| self.clock.now().saturating_sub(began).min(*time));
        TaskStatus {
            progress: spent.map(|spent| spent.div_duration_f64(*time)),
            seconds_left: spent.map(|spent| (*time - spent).as_secs_f64()),
            ..self.task_status()
        }
    }

    fn task_status(&self) -> TaskStatus {
        let (device, rate) =
            self.read(|state| (state.devices.device(), state.devices.rate(self.clock.now())));
        TaskStatus { device, notices: self.notices(), rate, progress: None, seconds_left: None }
    }

    async fn repeat<T>(&self, work: W) -> T {
        let mut jobs = VecDeque::new();
        loop {
            jobs.resize_with(BENCH_JOBS, || self.add(work.clone()));
            jobs[0].findings().await;
            jobs.pop_front();
        }
    }

    /// Begins again after a pause or a change of pace, since the figure would belong to neither setting.
    async fn measure_at_one_pace(&self, timer: &BenchTimer) -> BenchReport {
        let orders = |state: &State<W>| (state.devices.paused, state.devices.pace);
        loop {
            self.until(|state| !state.devices.paused).await;
            let before = self.read(orders);
            tokio::select! {
                biased;
                () = self.until(|state| orders(state) != before) => timer.began.set(None),
                report = self.measure(timer) => return report,
            }
        }
    }

    async fn measure(&self, timer: &BenchTimer) -> BenchReport {
        loop {
            self.until(|state| state.devices.searched() > 0).await;
            tokio::select! {
                biased;
                () = self.until(|state| state.devices.is_tuned()) => {}
                () = self.clock.sleep(LONGEST_WARM_UP) => {}
            }
            self.clock.sleep(COMPLETION_TIME).await;
            // From one completion to another, so that no work is counted without its time.
            let (began, device) = self.next_completion().await;
            timer.began.set(Some(self.clock.now()));
            self.clock.sleep(timer.time).await;
            let (ended, last_device) = self.next_completion().await;
            // After a fall-back the figure would belong to neither device, so measure again.
            if let Some(device) = device.filter(|device| Some(device) == last_device.as_ref()) {
                return BenchReport { device, rate: ended.rate_since(began) };
            }
            timer.began.set(None);
        }
    }

    async fn next_completion(&self) -> (Reading, Option<DeviceInUse>) {
        let before = self.read(|state| state.devices.searched());
        self.until(|state| state.devices.searched() > before).await;
        self.read(|state| (state.devices.reading(), state.devices.device()))
    }
}
