//! Opens devices, runs them side by side, and falls back when they fail.

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryFutureExt};

use super::patience::within;
use super::runner::Runner;
use super::{Device, Engine, Fault, State, Work};

const OPENING_SECONDS: u32 = 60;
/// Before each try at opening a lost device again. A browser takes a moment to restart its GPU process.
const REOPENING_DELAYS: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];
/// A device that works this long between losses, as on a laptop that sleeps, is never given up.
const STEADY_TIME: Duration = Duration::from_secs(60);

/// Slots that work side by side, used only once every earlier tier has failed.
pub type Tier<W> = Vec<Slot<W>>;

pub enum Slot<W> {
    /// Each way is tried once the one before it has failed.
    Gpu(Vec<Way<W>>),
    /// Opened once for each thread. [`super::Pace`] can change their number.
    Cpu { way: Way<W>, threads: usize },
}

pub type Opening<W> = LocalBoxFuture<'static, Result<Box<dyn Device<W>>, String>>;

/// A way to reach a device, such as one API. Each call opens it afresh.
pub struct Way<W> {
    /// Such as `WebGPU` or `The CPU`. It begins a sentence.
    pub label: String,
    pub open: Box<dyn Fn() -> Opening<W>>,
}

impl<W: Work> Way<W> {
    pub fn new<D: Device<W> + 'static, F: Future<Output = Result<D, String>> + 'static>(
        label: impl Into<String>,
        open: impl Fn() -> F + 'static,
    ) -> Self {
        let boxed = |device| Box::new(device) as Box<dyn Device<W>>;
        Self { label: label.into(), open: Box::new(move || open().map_ok(boxed).boxed_local()) }
    }

    /// Says why a device is not used, when its turn comes.
    pub fn closed(label: impl Into<String>, why: String) -> Self {
        Self {
            label: label.into(),
            open: Box::new(move || std::future::ready(Err(why.clone())).boxed_local()),
        }
    }
}

/// A device that has worked and is then lost gets a few more chances. One that is wrong gets none.
#[derive(Default)]
struct Chances {
    delays: &'static [Duration],
    has_ever_worked: bool,
}

impl Chances {
    fn note(&mut self, fault: &Fault, worked_for: Option<Duration>) {
        match (fault, worked_for) {
            (Fault::Disagreed(_), _) => self.delays = &[],
            (_, Some(time)) if !self.has_ever_worked || time > STEADY_TIME => {
                *self = Self { delays: &REOPENING_DELAYS, has_ever_worked: true };
            }
            _ => {}
        }
    }
}

/// Each of these returns only when nothing is left to work with, and says why.
impl<W: Work> Engine<W> {
    pub(super) async fn run_tiers(&self, tiers: &[Tier<W>]) -> String {
        self.in_turn(tiers.iter().map(|tier| self.run_tier(tier).boxed_local()).collect()).await
    }

    /// CPU threads only help a tier's GPUs, and end with the last of them.
    async fn run_tier(&self, tier: &Tier<W>) -> String {
        let is_gpu = |slot: &Slot<W>| matches!(slot, Slot::Gpu(_));
        let mut gpus = tier.iter().filter(|slot| is_gpu(slot)).count();
        let run = async |slot| (self.run_slot(slot).await, is_gpu(slot));
        let mut slots: FuturesUnordered<_> = tier.iter().map(run).collect();
        while let Some((reason, was_gpu)) = slots.next().await {
            gpus -= usize::from(was_gpu);
            if slots.is_empty() || was_gpu && gpus == 0 {
                self.change(State::close_all);
                return reason;
            }
            self.notify(reason);
        }
        "There is no device.".into()
    }

    async fn run_slot(&self, slot: &Slot<W>) -> String {
        match slot {
            Slot::Gpu(ways) => {
                self.in_turn(ways.iter().map(|way| self.run_way(way, false).boxed_local()).collect()).await
            }
            Slot::Cpu { way, threads } => self.run_threads(way, *threads).await,
        }
    }

    async fn run_threads(&self, way: &Way<W>, usual: usize) -> String {
        self.change(|state| state.crew.usual_threads = usual);
        let (mut threads, mut started) = (FuturesUnordered::new(), 0);
        loop {
            let wanted = self.read(|state| state.crew.wanted_threads());
            threads.extend((started..wanted).map(|_| self.run_way(way, true)));
            started = started.max(wanted);
            tokio::select! {
                biased;
                Some(reason) = threads.next() => {
                    if threads.is_empty() {
                        return reason;
                    }
                    self.notify(reason);
                }
                () = self.until(|state| state.crew.wanted_threads() > started) => {}
            }
        }
    }

    async fn run_way(&self, way: &Way<W>, is_thread: bool) -> String {
        let mut chances = Chances::default();
        loop {
            let began = self.clock.now();
            let opened = within(&*self.clock, OPENING_SECONDS, (way.open)()).await;
            let reason =
                match opened.unwrap_or_else(|| Err(format!("it did not open in {OPENING_SECONDS} s"))) {
                    Err(why) => format!("{} is not used: {why}.", way.label),
                    Ok(device) => {
                        let mut runner = Runner::new(self, &*device, is_thread);
                        let (fault, name) = (runner.run().await, device.identity().name);
                        chances.note(&fault, runner.has_worked().then(|| self.clock.now() - began));
                        if !chances.delays.is_empty() {
                            self.notify(format!("{name} is being opened again: {fault}."));
                        }
                        format!("{name} was dropped: {fault}.")
                    }
                };
            let Some(&delay) = chances.delays.split_off_first() else { return reason };
            self.clock.sleep(delay).await;
        }
    }

    async fn in_turn(&self, attempts: Vec<LocalBoxFuture<'_, String>>) -> String {
        let mut reasons: Vec<String> = Vec::new();
        for attempt in attempts {
            // A reason is news only if the work goes on. Otherwise it is part of the error.
            if let Some(reason) = reasons.last() {
                self.notify(reason.clone());
            }
            reasons.push(attempt.await);
        }
        reasons.join(" ")
    }
}
