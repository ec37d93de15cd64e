//! Opens one slot's device, and opens it again when it is lost.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryFutureExt};

use super::history::DeviceHistory;
use super::runner::Runner;
use super::timeout::within;
use super::{Device, Engine, Fault, Work};

const OPENING_SECONDS: u32 = 60;
/// Before each try at opening a lost device again. A browser takes a moment to restart its GPU process.
const REOPENING_DELAYS: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];
/// A device that works this long between losses, as on a laptop that sleeps, is never given up.
const STEADY_TIME: Duration = Duration::from_secs(60);

/// Slots that work side by side, used only once every earlier group has failed.
pub type FallbackGroup<W> = Vec<DeviceSlot<W>>;

pub enum DeviceSlot<W> {
    /// Each opener is tried once the one before it has failed.
    Gpu(Vec<DeviceOpener<W>>),
    /// Opened once for each thread. [`super::Pace`] can change their number.
    Cpu { opener: DeviceOpener<W>, threads: usize },
}

pub type Opening<W> = LocalBoxFuture<'static, Result<Box<dyn Device<W>>, Fault>>;

/// A way to reach a device, such as one API. Each call opens it afresh.
pub struct DeviceOpener<W> {
    /// Such as `WebGPU` or `The CPU`. It begins a sentence.
    pub label: String,
    pub open: Box<dyn Fn() -> Opening<W>>,
}

impl<W: Work> DeviceOpener<W> {
    pub fn new<D: Device<W> + 'static, F: Future<Output = Result<D, Fault>> + 'static>(
        label: impl Into<String>,
        open: impl Fn() -> F + 'static,
    ) -> Self {
        let boxed = |device| Box::new(device) as Box<dyn Device<W>>;
        Self { label: label.into(), open: Box::new(move || open().map_ok(boxed).boxed_local()) }
    }

    /// Says why a device is not used, when its turn comes.
    pub fn closed(label: impl Into<String>, why: Fault) -> Self {
        Self {
            label: label.into(),
            open: Box::new(move || std::future::ready(Err(why.clone())).boxed_local()),
        }
    }
}

/// Why there is nothing to work with.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DeviceLoss {
    #[error("{label} is not used: {fault}.")]
    NotOpened { label: String, fault: Fault },
    #[error("{name} was dropped: {fault}.")]
    Dropped { name: String, fault: Fault },
    /// Of each that was tried, in turn.
    #[error("{}", Vec::from_iter(.0.iter().map(Self::to_string)).join(" "))]
    All(Vec<Self>),
    #[error("There is no device.")]
    NoneListed,
}

impl DeviceLoss {
    /// There was nothing to lose, as on a machine with no GPU.
    pub(crate) fn is_absence(&self) -> bool {
        match self {
            Self::NotOpened { fault, .. } => matches!(fault, Fault::Unavailable(_)),
            Self::Dropped { .. } => false,
            Self::All(reasons) => reasons.iter().all(Self::is_absence),
            Self::NoneListed => true,
        }
    }
}

/// Each of these returns only when nothing is left to work with, and says why.
impl<W: Work> Engine<W> {
    pub(crate) async fn run_slot(&self, slot: &DeviceSlot<W>, history: &DeviceHistory) -> DeviceLoss {
        match slot {
            DeviceSlot::Gpu(openers) => self.run_card(openers, history).await,
            DeviceSlot::Cpu { opener, threads } => self.run_threads(opener, *threads).await,
        }
    }

    /// A failed self-test may be one API's fault. A wrong answer after a passed one is the card's.
    async fn run_card(&self, openers: &[DeviceOpener<W>], history: &DeviceHistory) -> DeviceLoss {
        let mut reasons = Vec::from_iter(history.card.wrong_answer.borrow().clone());
        for opener in openers {
            if history.card.wrong_answer.borrow().is_some() {
                break;
            }
            if let Some(reason) = reasons.last() {
                self.notify(reason.to_string());
            }
            reasons.push(self.run_opener(opener, history, false).await);
        }
        DeviceLoss::All(reasons)
    }

    async fn run_threads(&self, opener: &DeviceOpener<W>, usual: usize) -> DeviceLoss {
        self.change(|state| state.devices.usual_threads = usual);
        let (mut threads, mut started) = (FuturesUnordered::new(), 0);
        loop {
            let wanted = self.read(|state| state.devices.wanted_threads());
            threads.extend(
                (started..wanted)
                    .map(async |_| self.run_opener(opener, &DeviceHistory::default(), true).await),
            );
            started = started.max(wanted);
            tokio::select! {
                biased;
                Some(reason) = threads.next() => {
                    if threads.is_empty() {
                        return reason;
                    }
                    self.notify(reason.to_string());
                }
                () = self.until(|state| state.devices.wanted_threads() > started) => {}
            }
        }
    }

    /// A device that has worked and is then lost gets a few more chances. One that is wrong gets none.
    /// What may be a restart counts as a loss while there are chances left, and then as a wrong answer.
    async fn run_opener(
        &self,
        opener: &DeviceOpener<W>,
        history: &DeviceHistory,
        is_thread: bool,
    ) -> DeviceLoss {
        let (mut delays, mut has_worked): (&[Duration], _) = (&[], false);
        loop {
            let reason = match self.open(opener).await {
                Err(fault) => DeviceLoss::NotOpened { label: opener.label.clone(), fault },
                Ok(device) => {
                    let mut runner = Runner::new(self, &*device, history, is_thread);
                    let (fault, name) = (runner.run().await, device.identity().name);
                    let reason = DeviceLoss::Dropped { name: name.clone(), fault: fault.clone() };
                    if runner.worked_for().is_some_and(|time| !has_worked || time > STEADY_TIME) {
                        (delays, has_worked) = (&REOPENING_DELAYS, true);
                    }
                    let is_excused = fault.may_be_restart() && !delays.is_empty();
                    if fault.is_wrong() && !is_excused {
                        runner.distrust(has_worked);
                        history.card.wrong_answer.replace(has_worked.then(|| reason.clone()));
                        return reason;
                    }
                    if runner.blame_kernel(&fault) && delays.is_empty() {
                        delays = &REOPENING_DELAYS[..1];
                    }
                    if !delays.is_empty() {
                        self.notify(format!("{name} is being opened again: {fault}."));
                    }
                    reason
                }
            };
            let Some(&delay) = delays.split_off_first() else { return reason };
            self.clock.sleep(delay).await;
        }
    }

    pub(crate) async fn open(&self, opener: &DeviceOpener<W>) -> Result<Box<dyn Device<W>>, Fault> {
        let opened = within(&*self.clock, OPENING_SECONDS, (opener.open)()).await;
        opened.unwrap_or_else(|| Err(Fault::Hung(OPENING_SECONDS)))
    }
}
