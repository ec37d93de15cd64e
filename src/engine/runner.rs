//! Keeps one device busy, and lets nothing of its output through unchecked.

use std::collections::VecDeque;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesOrdered;
use futures_util::{FutureExt, StreamExt};

use super::board::Ticket;
use super::checks::{Rearguard, check_flight};
use super::crew::DeviceId;
use super::mark::Mark;
use super::pacer::Pacer;
use super::patience::{Watchdog, within};
use super::repertoire::{Practice, Repertoire};
use super::sizer::{JumpFilter, Timing};
use super::standing::Standing;
use super::tuner::Loaded;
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

pub(crate) struct Runner<'a, W: Work> {
    engine: &'a Engine<W>,
    id: DeviceId,
    device: &'a dyn Device<W>,
    repertoire: Repertoire<'a, W>,
    flights: VecDeque<Flight<W>>,
    landings: FuturesOrdered<LocalBoxFuture<'static, Landing<W>>>,
    last_landing: Duration,
    first_launch: Option<Duration>,
    mark: Mark,
    standing: &'a Standing,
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
        standing: &'a Standing,
        is_thread: bool,
    ) -> Self {
        Self {
            engine,
            id: engine.change(|state| state.crew.open(device.identity(), is_thread)),
            device,
            repertoire: Repertoire::new(engine, device, standing),
            flights: VecDeque::new(),
            landings: FuturesOrdered::new(),
            last_landing: Duration::ZERO,
            first_launch: None,
            mark: Mark::of(&device.identity()),
            standing,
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
            state.crew.close(self.id);
            for ticket in self.flights.iter().flat_map(|flight| &flight.tickets).rev() {
                state.board.give_back(ticket);
            }
        });
        fault
    }

    /// From the first launch to the last landing. `None` if no kernel passed its self-test.
    pub fn worked_for(&self) -> Option<Duration> {
        self.first_launch.map(|first| self.last_landing.saturating_sub(first))
    }

    /// Drops the unsent work that the card did: through any API, or through this one.
    pub fn distrust(&self, through_any: bool) {
        let device = self.device.identity();
        let mark = if through_any { Mark::of_card(&device) } else { Mark::of(&device) };
        self.engine
            .change(|state| [mark, Mark::of_model(&device)].iter().for_each(|it| state.board.distrust(it)));
    }

    /// Returns whether the fault is put down to a kernel that was being tried, where another might do.
    pub fn blame_kernel(&self, fault: &Fault) -> bool {
        let Identity { backend, name, .. } = self.device.identity();
        // A second kernel that fails before any has worked shows that it is the device.
        let may_be_kernel = self.first_launch.is_some() || !self.standing.shuns_any(backend);
        let Some(kernel) = self.repertoire.kernel_on_trial().filter(|_| may_be_kernel) else { return false };
        self.standing.strike(backend, kernel, matches!(fault, Fault::Hung(_)));
        if self.standing.shuns(backend, kernel) {
            self.engine.notify(format!("The kernel {kernel} is not used on {name}: {fault}."));
        }
        true
    }

    async fn step(&mut self) -> Result<(), Fault> {
        let (clock, id) = (&self.engine.clock, self.id);
        let orders = |state: &State<W>| (state.next_kind(id), state.crew.pace);
        let (next_kind, pace) = self.engine.read(orders);
        let is_idle = self.flights.is_empty();
        let rest = self.pacer.rests_until(pace).map(|until| until.saturating_sub(clock.now()));
        let has_room = match rest {
            None => self.flights.len() < self.device.batching().flights,
            Some(rest) => is_idle && rest.is_zero(),
        };
        if let Some(kind) = next_kind.filter(|_| has_room) {
            if self.repertoire.practice(kind)?.tuner.current().is_some() {
                return self.launch(kind);
            }
            // A compiler would spoil the timing of any flight still out.
            if is_idle {
                let loaded = within(&**clock, LOADING_SECONDS, self.repertoire.load_next_kernel(kind)).await;
                return loaded.unwrap_or(Err(Fault::Hung(LOADING_SECONDS)));
            }
        }
        tokio::select! {
            biased;
            Some(landing) = self.landings.next() => self.land(landing),
            () = self.engine.until(|state| orders(state) != (next_kind, pace)), if has_room || is_idle => Ok(()),
            () = async { clock.sleep(rest.unwrap_or_default()).await }, if is_idle && !has_room => Ok(()),
            () = self.watchdog.quiet_for(HUNG_SECONDS), if !is_idle => Err(Fault::Hung(HUNG_SECONDS)),
        }
    }

    fn launch(&mut self, kind: W::Kind) -> Result<(), Fault> {
        let Practice { tuner, sizer, .. } = self.repertoire.practice(kind)?;
        let Some(Loaded { name, kernel }) = tuner.current() else { return Ok(()) };
        let (launched, pace) = (self.engine.clock.now(), self.engine.read(|state| state.crew.pace));
        self.pacer.launch(launched, pace);
        let tickets = self.engine.change(|state| {
            state.crew.note_kernel(self.id, name, tuner.is_settled());
            if self.flights.is_empty() {
                state.crew.record(self.id, launched, 0, 0);
            }
            let (mut tickets, mut searched) = (Vec::new(), 0);
            while sizer.has_room(pace, tickets.len(), searched)
                && let Some(ticket) = state.board.take(kind, sizer.size())
            {
                searched += ticket.work.size();
                tickets.push(ticket);
            }
            tickets
        });

        let mut random = self.engine.random.borrow_mut();
        let batch = |work: &W| Batch { work: work.clone(), sample_at: random.u64(..work.size()) };
        let mut batches: Vec<_> = tickets.iter().map(|ticket| &ticket.work).map(batch).collect();
        let rearguard = (W::HAS_COUNTS && !self.is_thread)
            .then(|| Rearguard::new(self.engine.known_answers.borrow_mut().of(kind), self.launches))
            .flatten();
        batches.extend(rearguard.as_ref().map(Rearguard::batch));
        self.launches += 1;
        self.first_launch.get_or_insert(launched);
        self.standing.has_worked.set(true);
        let clock = self.engine.clock.clone();
        self.landings
            .push_back(kernel.launch(&batches).map(move |result| (result, clock.now())).boxed_local());
        self.flights.push_back(Flight { kind, tickets, rearguard, launched });
        Ok(())
    }

    fn land(&mut self, (outcomes, landed): Landing<W>) -> Result<(), Fault> {
        let mut outcomes = outcomes?;
        self.watchdog.renew();
        // The flight stays listed until it has passed, so that a failure gives its tickets back.
        let Flight { tickets, rearguard, .. } = &self.flights[0];
        let at_the_rear = rearguard.as_ref().map_or(Ok(()), |rearguard| rearguard.check(outcomes.pop()));
        check_flight(tickets.iter().map(|ticket| &ticket.work), &outcomes)
            .and(at_the_rear)
            .map_err(Fault::WrongAnswer)?;
        let Some(Flight { kind, tickets, launched, .. }) = self.flights.pop_front() else { return Ok(()) };

        self.engine.change(|state| {
            let (mut pieces, mut covered) = (0, 0);
            for (ticket, outcome) in tickets.iter().zip(&outcomes).rev() {
                if outcome.truncated {
                    state.board.give_back_in_halves(ticket);
                } else {
                    state.board.complete(ticket, &outcome.findings, &self.mark);
                    pieces += ticket.work.size();
                    covered += u128::from(ticket.work.covered());
                }
            }
            state.crew.record(self.id, landed, pieces, covered);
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
        self.repertoire.record(kind, timing)
    }
}
