//! Keeps one device busy, and lets nothing of its output through unchecked.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, StreamExt};

use super::checks::{Canary, check_launch};
use super::device_stats::DeviceId;
use super::history::DeviceHistory;
use super::kernel_set::{KernelChoice, KernelSet};
use super::pacer::Pacer;
use super::queue::PendingBatch;
use super::redo::{Readback, launch_or_redo};
use super::sizer::{JumpFilter, Timing};
use super::tag::DeviceTag;
use super::timeout::{Watchdog, within};
use super::tuner::Loaded;
use super::{Batch, Device, Engine, Fault, State, Work};

/// A launch takes a twentieth of a second, and a driver resets a device that takes two.
const HUNG_SECONDS: u32 = 15;
/// A software renderer on a busy machine takes most of a minute over the largest kernel.
const LOADING_SECONDS: u32 = 120;

type Completion<W> = (Result<Readback<W>, Fault>, Duration);

struct Launch<W: Work> {
    kind: W::Kind,
    kernel: &'static str,
    pending_batches: Vec<PendingBatch<W>>,
    canary: Option<Canary<W>>,
    launched: Duration,
}

pub(crate) struct Runner<'a, W: Work> {
    engine: &'a Engine<W>,
    id: DeviceId,
    device: &'a dyn Device<W>,
    kernels: KernelSet<'a, W>,
    in_flight: VecDeque<Launch<W>>,
    completions: FuturesOrdered<LocalBoxFuture<'static, Completion<W>>>,
    last_completion: Duration,
    /// When this runner last finished making a launch or checking one.
    waiting_since: Duration,
    first_launch: Option<Duration>,
    tag: DeviceTag,
    history: &'a DeviceHistory,
    is_thread: bool,
    launches: usize,
    pacer: Pacer,
    jumps: JumpFilter,
    watchdog: Watchdog<'a>,
}

impl<'a, W: Work> Runner<'a, W> {
    pub fn new(
        engine: &'a Engine<W>,
        device: &'a dyn Device<W>,
        history: &'a DeviceHistory,
        is_thread: bool,
    ) -> Self {
        Self {
            engine,
            id: engine.change(|state| state.devices.open(device.identity(), is_thread)),
            device,
            kernels: KernelSet::new(engine, device, history),
            in_flight: VecDeque::new(),
            completions: FuturesOrdered::new(),
            last_completion: Duration::ZERO,
            waiting_since: Duration::ZERO,
            first_launch: None,
            tag: DeviceTag::of(&device.identity()),
            history,
            is_thread,
            launches: 0,
            pacer: Pacer::new(device.batching().flights),
            jumps: JumpFilter::default(),
            watchdog: Watchdog::new(&*engine.clock),
        }
    }

    /// Works until the device fails, and then returns its work to the queue.
    pub async fn run(&mut self) -> Fault {
        let fault = loop {
            if let Err(fault) = self.step().await {
                break fault;
            }
        };
        self.history.note_failure();
        self.engine.change(|state| {
            state.devices.close(self.id);
            for pending in self.in_flight.iter().flat_map(|launch| &launch.pending_batches).rev() {
                state.queue.give_back(pending);
            }
        });
        if !self.is_thread {
            self.engine.tell_partner_of_failure(&[]);
        }
        fault
    }

    /// From the first launch to the last completion. `None` if no kernel passed its self-test.
    pub fn worked_for(&self) -> Option<Duration> {
        self.first_launch.map(|first| self.last_completion.saturating_sub(first))
    }

    /// Drops the unsent work that the card did: through any API, or through this one.
    pub fn distrust(&self, through_any: bool) {
        let device = self.device.identity();
        let tag = if through_any { DeviceTag::of_card(&device) } else { DeviceTag::of(&device) };
        let tags = [tag, DeviceTag::of_model(&device)];
        self.engine.change(|state| tags.iter().for_each(|it| state.queue.distrust(it)));
        if through_any {
            self.engine.tell_partner_of_failure(&tags);
        }
    }

    /// Returns whether the fault is put down to a kernel that was being tried, where another might do.
    pub fn blame_kernel(&self, fault: &Fault) -> bool {
        let identity = self.device.identity();
        let backend = identity.backend;
        // A second kernel that fails before any has worked shows that it is the device.
        let may_be_kernel = self.first_launch.is_some() || !self.history.shuns_any(backend);
        let Some(kernel) = self.kernels.kernel_on_trial().filter(|_| may_be_kernel) else { return false };
        self.history.strike(backend, kernel, matches!(fault, Fault::Hung(_)));
        if self.history.shuns(backend, kernel) {
            self.engine.notify(format!("The kernel {kernel} is not used on {}: {fault}.", identity.label()));
        }
        true
    }

    async fn step(&mut self) -> Result<(), Fault> {
        let (clock, id) = (&self.engine.clock, self.id);
        let orders = |state: &State<W>| (state.next_kind(id), state.devices.pace);
        let (next_kind, pace) = self.engine.read(orders);
        let is_idle = self.in_flight.is_empty();
        let rest = self.pacer.rests_until(pace).map(|until| until.saturating_sub(clock.now()));
        let has_room = match rest {
            None => self.in_flight.len() < self.device.batching().flights,
            Some(rest) => is_idle && rest.is_zero(),
        };
        if let Some(kind) = next_kind.filter(|_| has_room) {
            if self.kernels.choice(kind)?.tuner.current().is_some() {
                return self.launch(kind);
            }
            // A compiler would spoil the timing of any launch still out.
            if is_idle {
                let loaded = within(&**clock, LOADING_SECONDS, self.kernels.load_next_kernel(kind)).await;
                return loaded.unwrap_or(Err(Fault::Hung(LOADING_SECONDS)));
            }
        }
        tokio::select! {
            biased;
            Some(completion) = self.completions.next() => self.complete(completion),
            () = self.engine.until(|state| orders(state) != (next_kind, pace)), if has_room || is_idle => Ok(()),
            () = async { clock.sleep(rest.unwrap_or_default()).await }, if is_idle && !has_room => Ok(()),
            () = self.watchdog.quiet_for(HUNG_SECONDS), if !is_idle => Err(Fault::Hung(HUNG_SECONDS)),
        }
    }

    fn launch(&mut self, kind: W::Kind) -> Result<(), Fault> {
        let KernelChoice { tuner, sizer, .. } = self.kernels.choice(kind)?;
        let Some(Loaded { name, kernel }) = tuner.current() else { return Ok(()) };
        let (launched, pace) = (self.engine.clock.now(), self.engine.read(|state| state.devices.pace));
        self.pacer.launch(launched, pace);
        let pending_batches = self.engine.change(|state| {
            state.devices.note_kernel(self.id, name, tuner.is_settled());
            if self.in_flight.is_empty() {
                state.devices.record(self.id, launched, 0, 0);
            }
            let (mut pending_batches, mut searched) = (Vec::new(), 0);
            while sizer.has_room(pace, pending_batches.len(), searched)
                && let Some(pending) = state.queue.take(kind, sizer.size())
            {
                searched += pending.work.size();
                pending_batches.push(pending);
            }
            pending_batches
        });

        let mut random = self.engine.random.borrow_mut();
        let batch = |work: &W| Batch { work: work.clone(), sample_at: random.u64(..work.size()) };
        let mut batches: Vec<_> = pending_batches.iter().map(|pending| &pending.work).map(batch).collect();
        let canary = (W::HAS_COUNTS && !self.is_thread)
            .then(|| Canary::new(self.engine.known_answers.borrow_mut().of(kind), self.launches))
            .flatten();
        batches.extend(canary.as_ref().map(Canary::batch));
        self.launches += 1;
        self.first_launch.get_or_insert(launched);
        self.history.note_launch();
        let clock = self.engine.clock.clone();
        self.completions.push_back(
            launch_or_redo(&**kernel, batches).map(move |result| (result, clock.now())).boxed_local(),
        );
        self.in_flight.push_back(Launch { kind, kernel: name, pending_batches, canary, launched });
        self.waiting_since = self.engine.clock.now();
        Ok(())
    }

    fn complete(&mut self, (readback, completed): Completion<W>) -> Result<(), Fault> {
        let Readback { mut outcomes, was_redone } = readback?;
        self.watchdog.renew();
        // The launch stays listed until it has passed, so that a failure gives its batches back.
        let Launch { pending_batches, canary, .. } = &self.in_flight[0];
        let canary_check = canary.as_ref().map_or(Ok(()), |canary| canary.check(outcomes.pop()));
        check_launch(pending_batches.iter().map(|pending| &pending.work), &outcomes)
            .and(canary_check)
            .map_err(Fault::WrongAnswer)?;
        let Some(Launch { kind, kernel, pending_batches, launched, .. }) = self.in_flight.pop_front() else {
            return Ok(());
        };

        self.engine.change(|state| {
            let (mut pieces, mut covered) = (0, 0);
            for (pending, outcome) in pending_batches.iter().zip(&outcomes).rev() {
                if outcome.truncated {
                    state.queue.give_back_in_halves(pending);
                } else {
                    state.queue.complete(pending, &outcome.findings, &self.tag);
                    state.devices.count_shares(self.id, W::shares_in(&outcome.findings));
                    pieces += pending.work.size();
                    covered += pending.work.covered();
                }
            }
            state.devices.record(self.id, completed, pieces, covered);
            if was_redone {
                state.devices.count_redone(self.id, pending_batches.len() as u64);
            }
        });

        let sizes = pending_batches.iter().map(|pending| pending.work.size());
        let timing = Timing {
            searched: sizes.clone().sum(),
            largest_batch: sizes.max().unwrap_or(0),
            busy: completed.saturating_sub(launched.max(self.last_completion)),
            waited: completed.saturating_sub(self.waiting_since),
        };
        self.waiting_since = self.engine.clock.now();
        self.last_completion = self.last_completion.max(completed);
        self.pacer.complete(timing.busy);
        let is_in_use = self.kernels.record_redo(kind, kernel, was_redone)?;
        if !self.jumps.believes(timing, self.in_flight.len()) || !is_in_use {
            return Ok(());
        }
        self.kernels.record(kind, timing)
    }
}
