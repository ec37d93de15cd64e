//! Keeps one device busy, and lets nothing of its output through unchecked.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, StreamExt};

use super::board::Ticket;
use super::checks::{Rearguard, check_flight, self_test};
use super::pacer::Pacer;
use super::patience::{Watchdog, within};
use super::sizer::{JumpFilter, Sizer, Timing};
use super::state::DeviceId;
use super::tuner::{Loaded, Tuner, Verdict};
use super::{Batch, Device, Engine, Fault, Identity, Outcome, State, Work};

/// A flight takes a twentieth of a second, and a driver resets a device that takes two.
const HUNG_SECONDS: u32 = 15;
/// A software renderer on a busy machine takes most of a minute over the largest kernel.
const LOADING_SECONDS: u32 = 120;

type Landing<W> = (Result<Vec<Outcome<W>>, Fault>, Duration);

struct Flight<W: Work> {
    kind: W::Kind,
    tickets: Vec<Ticket<W>>,
    rearguard: Option<Rearguard<W>>,
    launched: Duration,
}

/// What the device has learned about one kind of work.
struct Practice<W> {
    tuner: Tuner<W>,
    sizer: Sizer,
}

pub(super) struct Runner<'a, W: Work> {
    engine: &'a Engine<W>,
    id: DeviceId,
    device: &'a dyn Device<W>,
    practice: HashMap<W::Kind, Practice<W>>,
    flights: VecDeque<Flight<W>>,
    landings: FuturesOrdered<LocalBoxFuture<'static, Landing<W>>>,
    last_landing: Duration,
    name: String,
    is_thread: bool,
    launches: usize,
    pacer: Pacer,
    jumps: JumpFilter,
    watchdog: Watchdog<'a>,
}

impl<'a, W: Work> Runner<'a, W> {
    pub fn new(engine: &'a Engine<W>, device: &'a dyn Device<W>, is_thread: bool) -> Self {
        Self {
            engine,
            id: engine.change(|state| state.open(device.identity(), is_thread)),
            device,
            practice: HashMap::new(),
            flights: VecDeque::new(),
            landings: FuturesOrdered::new(),
            last_landing: Duration::ZERO,
            name: device.identity().name,
            is_thread,
            launches: 0,
            pacer: Pacer::new(device.batching().flights),
            jumps: JumpFilter::default(),
            watchdog: Watchdog::new(&*engine.clock),
        }
    }

    /// Works until the device fails, and then returns its work to the board.
    pub async fn run(&mut self) -> Fault {
        let fault = loop {
            if let Err(fault) = self.step().await {
                break fault;
            }
        };
        self.engine.change(|state| {
            state.close(self.id);
            for ticket in self.flights.iter().flat_map(|flight| &flight.tickets).rev() {
                state.board.give_back(ticket);
            }
            if matches!(fault, Fault::Disagreed(_)) {
                state.board.distrust(&self.name);
            }
        });
        fault
    }

    /// Whether any kernel has passed its self-test and been given work.
    pub fn has_worked(&self) -> bool {
        self.launches > 0
    }

    async fn step(&mut self) -> Result<(), Fault> {
        let (clock, id) = (&self.engine.clock, self.id);
        let orders = |state: &State<W>| (state.next_kind(id), state.pace);
        let (next_kind, pace) = self.engine.read(orders);
        let is_idle = self.flights.is_empty();
        let rest = self.pacer.rests_until(pace).map(|until| until.saturating_sub(clock.now()));
        let has_room = match rest {
            None => self.flights.len() < self.device.batching().flights,
            Some(rest) => is_idle && rest.is_zero(),
        };
        if let Some(kind) = next_kind.filter(|_| has_room) {
            if self.practice(kind)?.tuner.current().is_some() {
                self.launch(kind);
                return Ok(());
            }
            // A compiler would spoil the timing of any flight still out.
            if is_idle {
                let loaded = within(&**clock, LOADING_SECONDS, self.load_next_kernel(kind)).await;
                return loaded.unwrap_or_else(|| Err(hung(LOADING_SECONDS)));
            }
        }
        tokio::select! {
            biased;
            Some(landing) = self.landings.next() => self.land(landing),
            () = self.engine.until(|state| orders(state) != (next_kind, pace)), if has_room || is_idle => Ok(()),
            () = async { clock.sleep(rest.unwrap_or_default()).await }, if is_idle && !has_room => Ok(()),
            () = self.watchdog.quiet_for(HUNG_SECONDS), if !is_idle => Err(hung(HUNG_SECONDS)),
        }
    }

    fn practice(&mut self, kind: W::Kind) -> Result<&mut Practice<W>, Fault> {
        Ok(match self.practice.entry(kind) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Practice {
                tuner: Tuner::new(self.device.kernels(kind)?, self.device.remembered_kernel(kind)),
                sizer: Sizer::new(self.device.batching(), self.device.batch_time()),
            }),
        })
    }

    /// A kernel that does not compile, or gives wrong answers, is passed over while another might do.
    async fn load_next_kernel(&mut self, kind: W::Kind) -> Result<(), Fault> {
        let mut passed_over: Vec<(&str, Fault)> = Vec::new();
        while let Some(name) = self.practice(kind)?.tuner.next_to_try() {
            match self.load_and_test(kind, name).await {
                Ok(loaded) => {
                    self.practice(kind)?.tuner.begin_turn(loaded);
                    break;
                }
                Err(fault) => passed_over.push((name, fault)),
            }
        }
        if self.practice(kind)?.tuner.current().is_none() {
            // A wrong answer outranks other faults, as it decides whether earlier work stands.
            let faults = passed_over.into_iter().map(|(_, fault)| fault);
            let worst = faults.min_by_key(|fault| matches!(fault, Fault::Failed(_)));
            return Err(worst.unwrap_or_else(|| Fault::Failed("it has no kernel for this work".into())));
        }
        for (name, fault) in passed_over {
            self.engine.notify(format!("The kernel {name} is not used on {}: {fault}.", self.name));
        }
        self.note_choice(kind)
    }

    fn note_choice(&mut self, kind: W::Kind) -> Result<(), Fault> {
        if let Some(Verdict { kernel, reason }) = self.practice(kind)?.tuner.take_verdict() {
            let Identity { backend, name } = self.device.identity();
            self.engine.mention(&format!("{name} ({backend}) runs the kernel {kernel}, {reason}."));
            self.device.remember_kernel(kind, kernel);
        }
        Ok(())
    }

    async fn load_and_test(&self, kind: W::Kind, name: &'static str) -> Result<Loaded<W>, Fault> {
        let kernel = self.device.load(kind, name).await?;
        let answers = self.engine.known_answers.borrow_mut().of(kind);
        self_test(&*kernel, answers).await?;
        Ok(Loaded { name, kernel })
    }

    fn launch(&mut self, kind: W::Kind) {
        let Practice { tuner, sizer } = &self.practice[&kind];
        let Some(Loaded { name, kernel }) = tuner.current() else { return };
        let (launched, pace) = (self.engine.clock.now(), self.engine.read(|state| state.pace));
        self.pacer.launch(launched, pace);
        let tickets: Vec<_> = self.engine.change(|state| {
            if let Some(member) = state.members.get_mut(&self.id) {
                (member.kernel, member.is_tuned) = (Some(*name), tuner.is_settled());
            }
            if self.flights.is_empty() {
                state.record(self.id, launched, 0, 0);
            }
            let take = || state.board.take(kind, sizer.size());
            std::iter::from_fn(take).take(sizer.batches_per_flight(pace)).collect()
        });

        let mut random = self.engine.random.borrow_mut();
        let batch = |work: &W| Batch { work: work.clone(), sample_at: random.u64(..work.size()) };
        let mut batches: Vec<_> = tickets.iter().map(|ticket| &ticket.work).map(batch).collect();
        let rearguard = (W::HAS_COUNTS && !self.is_thread)
            .then(|| Rearguard::new(self.engine.known_answers.borrow_mut().of(kind), self.launches))
            .flatten();
        batches.extend(rearguard.as_ref().map(Rearguard::batch));
        self.launches += 1;
        let clock = self.engine.clock.clone();
        self.landings
            .push_back(kernel.launch(&batches).map(move |result| (result, clock.now())).boxed_local());
        self.flights.push_back(Flight { kind, tickets, rearguard, launched });
    }

    fn land(&mut self, (outcomes, landed): Landing<W>) -> Result<(), Fault> {
        let mut outcomes = outcomes?;
        self.watchdog.renew();
        // The flight stays listed until it has passed, so that a failure gives its tickets back.
        let Flight { tickets, rearguard, .. } = &self.flights[0];
        let at_the_rear = rearguard.as_ref().map_or(Ok(()), |rearguard| rearguard.check(outcomes.pop()));
        check_flight(tickets.iter().map(|ticket| &ticket.work), &outcomes)
            .and(at_the_rear)
            .map_err(|why| Fault::Disagreed(format!("it gave a wrong answer: {why}")))?;
        let Some(Flight { kind, tickets, launched, .. }) = self.flights.pop_front() else { return Ok(()) };

        self.engine.change(|state| {
            let (mut pieces, mut covered) = (0, 0);
            for (ticket, outcome) in tickets.iter().zip(&outcomes).rev() {
                if outcome.truncated {
                    state.board.give_back_in_halves(ticket);
                } else {
                    state.board.complete(ticket, &outcome.findings, &self.name);
                    pieces += ticket.work.size();
                    covered += u128::from(ticket.work.covered());
                }
            }
            state.record(self.id, landed, pieces, covered);
        });

        let sizes = tickets.iter().map(|ticket| ticket.work.size());
        let timing = Timing {
            searched: sizes.clone().sum(),
            largest_batch: sizes.max().unwrap_or(0),
            busy: landed.saturating_sub(launched.max(self.last_landing)),
        };
        self.last_landing = self.last_landing.max(landed);
        self.pacer.land(timing.busy);
        if !self.jumps.believes(timing, self.flights.len()) {
            return Ok(());
        }
        let Practice { tuner, sizer } = self.practice(kind)?;
        sizer.record(timing);
        if sizer.is_warm() {
            tuner.record(timing);
        }
        self.note_choice(kind)
    }
}

fn hung(seconds: u32) -> Fault {
    Fault::Failed(format!("it gave no answer for {seconds} s"))
}
