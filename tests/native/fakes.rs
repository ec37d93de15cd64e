//! A device and a server that live on Tokio's paused clock, and misbehave on request.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use lendwatt::engine::{
    Batch, Batching, Device, Engine, Fault, Http, Identity, Kernel, Memory, Outcome, Request, Response, Tier,
    Work,
};
use lendwatt::native::TokioClock;
use lendwatt::nice::wire::{Claim, Submission, Validation};
use lendwatt::nice::{Base, Span, Tally};
use tokio::time::{Instant, sleep, sleep_until};

pub fn engine() -> Engine<Span> {
    Engine::new(Rc::new(TokioClock::default()), 7)
}

pub fn truth(span: &Span) -> Tally {
    span.search_with_simd(fearless_simd::Level::new())
}

type Mischief = dyn Fn(&Span, &mut Outcome<Span>) -> Result<(), Fault>;

#[derive(Clone)]
pub struct FakeGpu {
    pub name: &'static str,
    /// Each kernel's numbers a second. One with a rate of zero does not compile.
    pub kernels: Vec<(&'static str, f64)>,
    /// Readbacks arrive only at multiples of this, as in Firefox.
    pub poll: Duration,
    pub mischief: Rc<Mischief>,
    pub batch_times: Rc<RefCell<Vec<Duration>>>,
    pub free_at: Rc<Cell<Instant>>,
    pub made: Instant,
}

impl FakeGpu {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            kernels: vec![("only", 1e5)],
            poll: Duration::from_millis(1),
            mischief: Rc::new(|_, _| Ok(())),
            batch_times: Rc::default(),
            free_at: Rc::new(Cell::new(Instant::now())),
            made: Instant::now(),
        }
    }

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

    pub fn tier(&self) -> Tier<Span> {
        let device: Box<dyn Device<Span>> = Box::new(self.clone());
        Tier { label: self.name, open: async { Ok(vec![device]) }.boxed_local() }
    }
}

#[async_trait(?Send)]
impl Device<Span> for FakeGpu {
    fn identity(&self) -> Identity {
        Identity { backend: "fake", name: self.name.into() }
    }

    fn batching(&self) -> Batching {
        Batching { unit: 16, max_size: 1 << 31, batches_per_flight: 1, flights: 3 }
    }

    fn kernels(&self, _: Base) -> Result<Vec<&'static str>, Fault> {
        Ok(self.kernels.iter().map(|&(name, _)| name).collect())
    }

    async fn load(&self, _: Base, kernel: &'static str) -> Result<Rc<dyn Kernel<Span>>, Fault> {
        let mut loaded = self.clone();
        loaded.kernels.retain(|&(name, rate)| name == kernel && rate > 0.0);
        if loaded.kernels.is_empty() { Err(Fault::Failed("no shader".into())) } else { Ok(Rc::new(loaded)) }
    }
}

impl Kernel<Span> for FakeGpu {
    fn launch(&self, batches: &[Batch<Span>]) -> LocalBoxFuture<'static, Result<Vec<Outcome<Span>>, Fault>> {
        let search = |Batch { work, sample_at }: &Batch<Span>| {
            let time = Duration::from_secs_f64(work.size() as f64 / self.kernels[0].1);
            self.batch_times.borrow_mut().push(time);
            self.free_at.set(self.free_at.get().max(Instant::now()) + time);
            let sample = work.slice(*sample_at..work.size().min(sample_at + 50));
            let mut outcome =
                Outcome { findings: truth(work), truncated: false, sample: Some((sample, truth(&sample))) };
            (self.mischief)(work, &mut outcome).map(|()| outcome)
        };
        let outcomes = batches.iter().map(search).collect();
        let polls = (self.free_at.get() - self.made).as_nanos().div_ceil(self.poll.as_nanos());
        sleep_until(self.made + self.poll * polls as u32).map(|()| outcomes).boxed_local()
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

/// Given a path and how often it has been asked for, a reply to give in place of the right one.
type Script = dyn Fn(&str, usize) -> Option<Result<(u16, String), String>>;

pub struct FakeServer {
    pub first_field: Span,
    pub latency: Duration,
    pub script: Box<Script>,
    pub requests: RefCell<Vec<(String, Instant)>>,
    pub claimed: Cell<u128>,
    /// The raw bodies that were accepted.
    pub accepted: RefCell<Vec<String>>,
}

impl FakeServer {
    pub fn new(first_field: Span) -> Self {
        Self {
            first_field,
            latency: Duration::from_millis(100),
            script: Box::new(|_, _| None),
            requests: RefCell::default(),
            claimed: Cell::default(),
            accepted: RefCell::default(),
        }
    }

    pub fn field(&self, claim_id: u128) -> Span {
        let size = u128::from(self.first_field.size());
        Span::new(self.first_field.base(), self.first_field.numbers().start + claim_id * size, size).unwrap()
    }

    pub fn times_of(&self, path: &str) -> Vec<Instant> {
        self.requests.borrow().iter().filter(|(asked, _)| asked == path).map(|&(_, at)| at).collect()
    }

    /// The claims that were answered, after checking that each answer is right.
    pub fn answered(&self) -> Vec<u128> {
        let check = |body: &String| {
            let submission: Submission = serde_json::from_str(body).unwrap();
            let field = self.field(submission.claim_id);
            assert!(Span::agree(&submission.tally(field.base()).unwrap(), &truth(&field)), "{field}");
            submission.claim_id
        };
        let mut claims: Vec<_> = self.accepted.borrow().iter().map(check).collect();
        claims.sort();
        claims
    }
}

#[async_trait(?Send)]
impl Http for FakeServer {
    async fn send(&self, Request { url, json, .. }: Request<'_>) -> Result<Response, String> {
        let path = url.strip_prefix("fake:").unwrap();
        let earlier = self.times_of(path).len();
        self.requests.borrow_mut().push((path.into(), Instant::now()));
        sleep(self.latency).await;
        if let Some(reply) = (self.script)(path, earlier) {
            return reply.map(|(status, body)| Response { status, body });
        }
        let body = match path {
            "/claim/detailed" => {
                let id = self.claimed.replace(self.claimed.get() + 1);
                serde_json::to_string(&Claim::new(id, &self.field(id)))
            }
            "/claim/validate" => {
                let known = crate::span(10, 47, 53);
                serde_json::to_string(&Validation::new(&known, &truth(&known)))
            }
            _ => {
                self.accepted.borrow_mut().push(json.unwrap().into());
                serde_json::to_string("OK")
            }
        };
        Ok(Response { status: 200, body: body.unwrap() })
    }
}

#[derive(Default)]
pub struct FakeMemory(RefCell<HashMap<String, String>>);

#[async_trait(?Send)]
impl Memory for FakeMemory {
    async fn recall(&self, key: &str) -> Option<String> {
        self.0.borrow().get(key).cloned()
    }

    async fn remember(&self, key: &str, value: &str) {
        self.0.borrow_mut().insert(key.into(), value.into());
    }
}
