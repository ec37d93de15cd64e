//! Cuts jobs into batches, keeps devices busy with them, and checks all that comes back.
//!
//! The engine knows nothing of any workload, device or platform: see [`Work`], [`Device`] and [`Clock`].
//! It runs as plain futures on one thread, so a web worker and a test with a fake clock can both drive it.

mod checks;
mod clock;
mod coverage;
mod device;
mod device_stats;
mod fallback;
mod history;
mod job;
mod kernel_set;
mod meter;
mod notices;
mod pacer;
mod partner;
mod queue;
mod redo;
mod runner;
mod size_trial;
mod sizer;
mod slots;
mod state;
mod tag;
mod tasks;
mod timeout;
mod tuner;
mod work;

use std::cell::RefCell;
use std::rc::Rc;

use tokio::sync::watch;

pub use checks::{Mismatch, check_launch};
pub use clock::{Clock, SystemClock};
pub use device::{
    BATCH_TIME, Batch, Batching, Device, DeviceInUse, DeviceRate, Fault, Identity, Kernel, Outcome,
    SensorReadings,
};
pub use job::Job;
pub use notices::Notices;
pub use pacer::Pace;
pub use queue::Checkpoint;
pub use slots::{DeviceLoss, DeviceOpener, DeviceSlot, FallbackGroup};
pub use state::State;
pub use tag::DeviceTag;
pub use tasks::{BenchReport, BenchTimer, TaskStatus};
pub use timeout::within;
pub use work::Work;

use checks::KnownAnswers;
use partner::Partner;

pub struct Engine<W: Work> {
    pub clock: Rc<dyn Clock>,
    state: watch::Sender<State<W>>,
    /// Engines that work by turns for one run share these.
    pub notices: Rc<Notices>,
    partner: RefCell<Option<Partner>>,
    known_answers: RefCell<KnownAnswers<W>>,
    random: RefCell<fastrand::Rng>,
}

impl<W: Work> Engine<W> {
    /// The seed decides which samples are checked and how retries are spread.
    pub fn new(clock: Rc<dyn Clock>, seed: u64) -> Self {
        Self {
            clock,
            state: watch::Sender::default(),
            notices: Rc::default(),
            partner: RefCell::default(),
            known_answers: RefCell::default(),
            random: RefCell::new(fastrand::Rng::with_seed(seed)),
        }
    }

    /// Runs `task` while the devices work, group after group. It fails when the last device has failed.
    /// Afterwards the devices are closed, and only jobs that were finished give findings.
    pub async fn drive<T>(
        &self,
        groups: Vec<FallbackGroup<W>>,
        task: impl Future<Output = T>,
    ) -> Result<T, DeviceLoss> {
        let result = tokio::select! {
            biased;
            value = task => Ok(value),
            why = self.run_groups(&groups) => Err(why),
        };
        self.change(|state| state.queue.close());
        result
    }

    pub fn add(&self, work: W) -> Job<'_, W> {
        let start = Checkpoint::start(work.size());
        self.resume(work, start)
    }

    pub fn resume(&self, work: W, from: Checkpoint<W::Findings>) -> Job<'_, W> {
        Job { engine: self, id: self.change(|state| state.queue.add(work, from, false)) }
    }

    /// For a job whose findings are each verified in full, and wanted as they come.
    pub fn stream(&self, work: W) -> Job<'_, W> {
        let start = Checkpoint::start(work.size());
        Job { engine: self, id: self.change(|state| state.queue.add(work, start, true)) }
    }

    /// For a job whose findings are found wrong outside the engine's own checks.
    pub fn distrust_devices_of(&self, job: &Job<W>) {
        let devices = job.checkpoint().devices;
        self.change(|state| devices.iter().for_each(|device| state.queue.distrust(device)));
    }

    pub fn new_seed(&self) -> u64 {
        self.random.borrow_mut().u64(..)
    }

    /// Waits until a device has been opened.
    pub async fn opened_device(&self) -> Identity {
        self.until(|state| state.devices.opened.is_some()).await;
        self.read(|state| state.devices.opened.clone().unwrap_or_default())
    }

    /// Takes effect at once, or when the work begins.
    pub fn set_pace(&self, pace: Pace) {
        self.change(|state| state.devices.pace = pace);
    }

    /// Batches already launched still complete.
    pub fn set_paused(&self, paused: bool) {
        self.change(|state| state.devices.paused = paused);
    }

    /// Tells the user something that does not stop the work.
    pub fn notify(&self, notice: String) {
        self.notices.add(notice);
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.list()
    }

    pub fn read<T>(&self, look: impl FnOnce(&State<W>) -> T) -> T {
        look(&self.state.borrow())
    }

    pub async fn until(&self, condition: impl FnMut(&State<W>) -> bool) {
        until(&self.state, condition).await;
    }

    fn change<T>(&self, change: impl FnOnce(&mut State<W>) -> T) -> T {
        let mut result = None;
        self.state.send_modify(|state| result = Some(change(state)));
        result.expect("send_modify calls its closure")
    }
}

/// Waits for a watched value to meet a condition.
pub async fn until<T>(watched: &watch::Sender<T>, condition: impl FnMut(&T) -> bool) {
    // This fails only when the sender is gone, and it is borrowed here.
    let _ = watched.subscribe().wait_for(condition).await;
}
