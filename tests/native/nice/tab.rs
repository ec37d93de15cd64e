//! One tab or process that contributes, with fakes all round it.

use std::rc::Rc;
use std::time::{Duration, SystemTime};

use futures_util::future::LocalBoxFuture;
use lendwatt_client::{Client, Command, Http, Run};
use lendwatt_engine::SystemClock;
use lendwatt_engine::{Clock, Engine, FallbackGroup, Pace};
use lendwatt_nice::{AcceptedField, Api, Plan, Search, Session, Status};

use crate::fakes::{FakeGpu, FakeStore, Heard, listen_to};

#[derive(Clone)]
pub struct Tab {
    pub http: Rc<dyn Http>,
    pub root: &'static str,
    pub name: &'static str,
    pub store: FakeStore,
    /// Each is a group.
    pub gpus: Vec<FakeGpu>,
    pub plan: Plan,
    pub pace: Pace,
    pub retry_limit: Option<u32>,
    pub seed: u64,
    /// How far its calendar is ahead.
    pub later: Duration,
}

struct LaterClock(SystemClock, Duration);

impl Clock for LaterClock {
    fn now(&self) -> Duration {
        self.0.now()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        self.0.sleep(duration)
    }

    fn date(&self) -> SystemTime {
        self.0.date() + self.1
    }
}

impl Tab {
    pub fn new(http: Rc<dyn Http>, store: &FakeStore) -> Self {
        Self {
            http,
            root: "fake:",
            name: "ada",
            store: store.clone(),
            gpus: vec![FakeGpu::new("GPU")],
            plan: Plan::default(),
            pace: Pace::default(),
            retry_limit: None,
            seed: 7,
            later: Duration::ZERO,
        }
    }

    /// Each command is given after its number of seconds more.
    pub async fn run(&self, script: &[(f64, Command)]) -> Heard<Status, AcceptedField> {
        self.run_on(&self.gpus, script).await
    }

    pub async fn run_on<W: Search>(
        &self,
        gpus: &[FakeGpu<W>],
        script: &[(f64, Command)],
    ) -> Heard<Status, AcceptedField> {
        self.run_on_groups(gpus.iter().map(FakeGpu::group).collect(), script).await
    }

    pub async fn run_on_groups<W: Search>(
        &self,
        groups: Vec<FallbackGroup<W>>,
        script: &[(f64, Command)],
    ) -> Heard<Status, AcceptedField> {
        let engine = Engine::new(Rc::new(LaterClock(SystemClock::default(), self.later)), self.seed);
        engine.set_pace(self.pace);
        let client = Client { http: self.http.clone(), root: self.root.into() };
        let api = Api { client, username: self.name.into(), client_version: "1".into() };
        listen_to(script, async |commands, emit| {
            let run = Run::new(&engine, commands).with_retry_limit(self.retry_limit);
            let session = Session::new(&run, api, &self.store, emit).with_plan(self.plan);
            session.search(groups).await;
        })
        .await
    }

    /// Ends it with no warning, as `kill -9` or a reload does.
    pub async fn crash_after(&self, seconds: f64) {
        let ended = tokio::time::timeout(Duration::from_secs_f64(seconds), self.run(&[])).await;
        assert!(ended.is_err(), "it ended by itself");
    }
}

impl Heard<Status, AcceptedField> {
    pub fn noticed(&self, words: &str) -> bool {
        self.statuses.iter().flat_map(|status| &status.overview.notices).any(|notice| notice.contains(words))
    }
}
