//! Opens devices, runs them side by side, and falls back when they fail.

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryFutureExt};

use super::runner::Runner;
use super::{Device, Engine, State, Work};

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

/// Each of these returns only when nothing is left to work with, and says why.
impl<W: Work> Engine<W> {
    pub(super) async fn run_tiers(&self, tiers: &[Tier<W>]) -> String {
        self.in_turn(tiers.iter().map(|tier| self.run_tier(tier).boxed_local()).collect()).await
    }

    async fn run_tier(&self, tier: &Tier<W>) -> String {
        let mut slots: FuturesUnordered<_> = tier.iter().map(|slot| self.run_slot(slot)).collect();
        while let Some(reason) = slots.next().await {
            if slots.is_empty() {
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
        self.change(|state| state.usual_threads = usual);
        let (mut threads, mut started) = (FuturesUnordered::new(), 0);
        loop {
            let wanted = self.read(State::wanted_threads);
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
                () = self.until(|state| state.wanted_threads() > started) => {}
            }
        }
    }

    async fn run_way(&self, way: &Way<W>, is_thread: bool) -> String {
        let device = match (way.open)().await {
            Ok(device) => device,
            Err(why) => return format!("{} is not used: {why}.", way.label),
        };
        let id = self.change(|state| state.open(device.identity(), is_thread));
        let fault = Runner::new(self, id, &*device).run().await;
        format!("{} was dropped: {fault}.", device.identity().name)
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
