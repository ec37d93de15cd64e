//! A device, a store and a user that live on Tokio's paused clock. The first two misbehave on request.

mod store;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use fearless_simd::Level;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt_client::{Command, Event};
use lendwatt_engine::SystemClock;
use lendwatt_engine::{
    Batch, Batching, Device, DeviceOpener, DeviceSlot, Engine, FallbackGroup, Fault, Identity, Kernel,
    Outcome, Work,
};
use lendwatt_nice::Span;
use tokio::sync::watch;
use tokio::time::{Instant, advance, sleep, sleep_until, timeout};

pub use store::{FakeStore, Trouble};

/// For a test that needs many clocks, or is not async.
pub fn on_a_fake_clock<T>(task: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(task)
}

pub fn engine<W: Work>() -> Engine<W> {
    Engine::new(Rc::new(SystemClock::default()), 7)
}

pub fn truth<W: Work>(work: &W) -> W::Findings {
    // Setting up a wide vector takes longer than a small search.
    work.search_with_simd(if work.size() < 1000 { Level::baseline() } else { Level::new() })
}

pub const SAMPLE_SIZE: u64 = 50;

fn json_of(work: &impl Work) -> String {
    serde_json::to_string(work).unwrap()
}

type Mischief<W> = dyn Fn(&W, &mut Outcome<W>) -> Result<(), Fault>;

#[derive(Clone)]
pub struct FakeGpu<W: Work = Span> {
    pub name: &'static str,
    pub place: Option<&'static str>,
    pub is_unplugged: Rc<Cell<bool>>,
    pub hanging_kernel: Option<&'static str>,
    pub unit: u64,
    /// A batch takes as long as the next multiple of this size.
    pub wave: u64,
    /// Each kernel's numbers a second. One with a rate of zero does not compile.
    pub kernels: Vec<(&'static str, f64)>,
    /// Readbacks arrive only at multiples of this, as in Firefox.
    pub poll: Duration,
    /// How long each launch holds up the engine's thread, as its checks do.
    pub host_time: Duration,
    pub batch_time: Duration,
    pub batches_per_launch: usize,
    pub mischief: Rc<Mischief<W>>,
    /// A kernel that is allowed wrong answers, and its exact form. The device's other kernels do no mischief.
    pub fast_kernel: Option<(&'static str, Rc<Self>)>,
    /// The winner of an earlier run, if the device keeps such a thing.
    pub remembered: Option<Rc<RefCell<Option<String>>>>,
    /// Until it is opened again, nothing that is launched completes.
    pub is_hung: Rc<Cell<bool>>,
    pub openings: Rc<Cell<u32>>,
    pub flights: Rc<Cell<u32>>,
    pub batch_times: Rc<RefCell<Vec<Duration>>>,
    /// Each batch, and when the device began it.
    pub started: Rc<RefCell<Vec<(W, Instant)>>>,
    pub free_at: Rc<Cell<Instant>>,
    pub made: Instant,
    /// From the first launch, the self-test. They are tiny beside a real batch, so later they take no time.
    pub known_answers: OnceCell<Vec<(String, W::Findings)>>,
}

impl<W: Work> FakeGpu<W> {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            place: None,
            is_unplugged: Rc::default(),
            hanging_kernel: None,
            unit: 16,
            wave: 1,
            kernels: vec![("only", 1e5)],
            poll: Duration::from_millis(1),
            host_time: Duration::ZERO,
            batch_time: Duration::from_millis(12),
            batches_per_launch: 1,
            mischief: Rc::new(|_, _| Ok(())),
            fast_kernel: None,
            remembered: None,
            is_hung: Rc::default(),
            openings: Rc::default(),
            flights: Rc::default(),
            batch_times: Rc::default(),
            started: Rc::default(),
            free_at: Rc::new(Cell::new(Instant::now())),
            made: Instant::now(),
            known_answers: OnceCell::new(),
        }
    }

    pub fn opener(&self) -> DeviceOpener<W> {
        let device = self.clone();
        DeviceOpener::new(self.name, move || {
            device.openings.set(device.openings.get() + 1);
            device.is_hung.set(false);
            std::future::ready(if device.is_unplugged.get() {
                Err(Fault::Failed("it is unplugged".into()))
            } else {
                Ok(device.clone())
            })
        })
    }

    pub fn group(&self) -> FallbackGroup<W> {
        vec![DeviceSlot::Gpu(vec![self.opener()])]
    }

    /// The seconds of work in all the batches that it has been given.
    pub fn busy(&self) -> f64 {
        self.batch_times.borrow().iter().sum::<Duration>().as_secs_f64()
    }
}

#[async_trait(?Send)]
impl<W: Work> Device<W> for FakeGpu<W> {
    fn identity(&self) -> Identity {
        Identity { place: self.place.map(Into::into), ..Identity::new("fake", self.name) }
    }

    fn batching(&self) -> Batching {
        Batching {
            unit: self.unit,
            max_size: 1 << 31,
            batches_per_launch: self.batches_per_launch,
            flights: 3,
        }
    }

    fn batch_time(&self) -> Duration {
        self.batch_time
    }

    fn kernels(&self, _: W::Kind) -> Result<Vec<&'static str>, Fault> {
        Ok(self.kernels.iter().map(|&(name, _)| name).collect())
    }

    async fn load(&self, _: W::Kind, kernel: &'static str) -> Result<Rc<dyn Kernel<W>>, Fault> {
        let mut loaded = Self { known_answers: OnceCell::new(), ..self.clone() };
        loaded.kernels.retain(|&(name, rate)| name == kernel && rate > 0.0);
        if loaded.kernels.is_empty() {
            return Err(Fault::Failed("no shader".into()));
        }
        if loaded.fast_kernel.take_if(|(fast, _)| *fast != kernel).is_some() {
            loaded.mischief = Rc::new(|_, _| Ok(()));
        }
        Ok(Rc::new(loaded))
    }

    fn remembered_kernel(&self, _: W::Kind) -> Option<String> {
        self.remembered.as_ref()?.borrow().clone()
    }

    fn remember_kernel(&self, _: W::Kind, kernel: &str) {
        if let Some(remembered) = &self.remembered {
            remembered.replace(Some(kernel.into()));
        }
    }
}

impl<W: Work> FakeGpu<W> {
    fn search(&self, batch: &Batch<W>) -> Outcome<W> {
        let (work, name) = (&batch.work, json_of(&batch.work));
        let known = self.known_answers.get().into_iter().flatten().find(|(case, _)| *case == name);
        if let Some((_, findings)) = known.filter(|_| W::HAS_COUNTS) {
            return Outcome::complete(findings.clone());
        }
        let time =
            Duration::from_secs_f64(work.size().next_multiple_of(self.wave) as f64 / self.kernels[0].1);
        self.batch_times.borrow_mut().push(time);
        let began = self.free_at.get().max(Instant::now());
        self.started.borrow_mut().push((work.clone(), began));
        self.free_at.set(began + time);
        let sample = work.slice(batch.sample(SAMPLE_SIZE));
        Outcome { findings: truth(work), truncated: false, sample: Some((sample.clone(), truth(&sample))) }
    }
}

impl<W: Work> Kernel<W> for FakeGpu<W> {
    fn launch(&self, batches: &[Batch<W>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<W>>, Fault>> {
        self.flights.set(self.flights.get() + 1);
        if !self.host_time.is_zero() {
            // The clock moves at the first poll, and the rest only lets other tasks run.
            advance(self.host_time).now_or_never();
        }
        let works = batches.iter().map(|batch| &batch.work);
        let mut outcomes = Vec::from_iter(batches.iter().map(|batch| self.search(batch)));
        let answers = works.clone().zip(&outcomes).map(|(work, it)| (json_of(work), it.findings.clone()));
        self.known_answers.get_or_init(|| answers.collect());
        let spoiled = works.zip(&mut outcomes).try_for_each(|(work, outcome)| (self.mischief)(work, outcome));
        let outcomes = spoiled.map(|()| outcomes);
        self.is_hung.set(self.is_hung.get() || self.hanging_kernel == Some(self.kernels[0].0));
        if self.is_hung.get() || self.is_unplugged.get() {
            return std::future::pending().boxed_local();
        }
        let polls = (self.free_at.get() - self.made).as_nanos().div_ceil(self.poll.as_nanos());
        sleep_until(self.made + self.poll * polls as u32).map(|()| outcomes).boxed_local()
    }

    fn exact_form(&self) -> Option<Rc<dyn Kernel<W>>> {
        Some(self.fast_kernel.clone()?.1)
    }
}

impl FakeGpu {
    /// Does the mischief to every batch from this number on. Known-answer runs lie outside these fields.
    pub fn turning_bad(
        from: u128,
        mischief: impl Fn(&mut Outcome<Span>) -> Result<(), Fault> + 'static,
    ) -> Self {
        let is_due = move |span: &Span| (from..from + 1_000_000).contains(&span.numbers().start);
        let mischief =
            move |span: &Span, outcome: &mut _| if is_due(span) { mischief(outcome) } else { Ok(()) };
        Self { mischief: Rc::new(mischief), ..Self::new("Bad GPU") }
    }
}

/// Moves one count to the next bin, which keeps the sum right.
pub fn shift_counts(outcome: &mut Outcome<Span>) -> Result<(), Fault> {
    for tally in [&mut outcome.findings].into_iter().chain(outcome.sample.as_mut().map(|(_, tally)| tally)) {
        let bin = tally.bins.iter().position(|&count| count > 0).unwrap();
        tally.bins[bin] -= 1;
        tally.bins[bin - 1] += 1;
    }
    Ok(())
}

pub fn shift_main_counts(outcome: &mut Outcome<Span>) -> Result<(), Fault> {
    let sample = outcome.sample.take();
    shift_counts(outcome).map(|()| outcome.sample = sample)
}

pub struct Heard<S, R> {
    pub statuses: Vec<S>,
    pub results: Vec<R>,
    pub failures: Vec<String>,
}

impl<S, R> Heard<S, R> {
    pub fn last(&self) -> &S {
        self.statuses.last().unwrap()
    }
}

/// Runs a session to its end, giving each command after its number of seconds more.
pub async fn listen_to<S, R>(
    script: &[(f64, Command)],
    session: impl AsyncFnOnce(watch::Receiver<Command>, &dyn Fn(Event<S, R>)),
) -> Heard<S, R> {
    let heard = RefCell::new(Heard { statuses: vec![], results: vec![], failures: vec![] });
    let emit = |event| match event {
        Event::Status(status) => heard.borrow_mut().statuses.push(status),
        Event::Accepted(result) => heard.borrow_mut().results.push(result),
        Event::Failed(why) => heard.borrow_mut().failures.push(why.message),
    };
    let commands = watch::Sender::new(Command::Run);
    let user = async {
        for &(seconds, command) in script {
            sleep(Duration::from_secs_f64(seconds)).await;
            commands.send_replace(command);
        }
    };
    let both = async { tokio::join!(session(commands.subscribe(), &emit), user) };
    timeout(Duration::from_secs(3600), both).await.expect("the session ends");
    heard.into_inner()
}
