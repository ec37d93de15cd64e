//! What all the tabs of one schedule share, and the account of what they owe the server.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use lendwatt::nice::finds;
use tokio::time::Instant;

use crate::fakes::{FakeStore, truth};
use crate::nice::fake_server::FakeServer;
use crate::span;

/// A near miss in base 22, so that most schedules have a find to keep.
const NEAR_MISS: u128 = 324_147;

pub struct World {
    pub server: FakeServer,
    pub store: FakeStore,
    /// The share of requests that fail.
    pub flakiness: Cell<f64>,
    /// When all of them do, in waking seconds.
    pub outage: Cell<(u64, u64)>,
    pub is_calm: Cell<bool>,
    pub frozen_for: Cell<Duration>,
    /// The claims that reached a tab and have not been judged.
    pub owed: RefCell<BTreeSet<u128>>,
    /// The claims that the server has judged, and that no fault has given a reason to send again.
    pub settled: RefCell<BTreeSet<u128>>,
    pub has_storage_failed: Cell<bool>,
    pub happenings: RefCell<BTreeMap<String, u32>>,
    began: Instant,
}

impl World {
    pub fn new(random: &mut Rng) -> Self {
        let first_field = span(22, NEAR_MISS - random.u128(..1000), [50, 300, 1500][random.usize(..3)]);
        let store = FakeStore::default();
        store.disk.latency.set(Duration::from_millis(random.u64(..60)));
        let outage_from = random.u64(..60);
        Self {
            server: FakeServer {
                latency: Duration::from_millis(random.u64(1..100)),
                ..FakeServer::new(first_field)
            },
            store,
            flakiness: Cell::new([0.0, 0.05, 0.3][random.usize(..3)]),
            outage: Cell::new((outage_from, outage_from + random.u64(..20))),
            is_calm: Cell::default(),
            frozen_for: Cell::default(),
            owed: RefCell::default(),
            settled: RefCell::default(),
            has_storage_failed: Cell::default(),
            happenings: RefCell::default(),
            began: Instant::now(),
        }
    }

    pub fn waking_time(&self) -> Duration {
        self.began.elapsed().saturating_sub(self.frozen_for.get())
    }

    pub fn note(&self, happening: String) {
        *self.happenings.borrow_mut().entry(happening).or_default() += 1;
    }

    pub fn calm_down(&self) {
        self.is_calm.set(true);
        self.store.disk.trouble.set(None);
    }

    pub fn has_stored(&self, is_the_line: impl Fn(&str) -> bool) -> bool {
        let records = self.store.disk.records.borrow();
        records
            .iter()
            .filter(|(key, _)| key.starts_with("outbox"))
            .flat_map(|(_, text)| text.lines())
            .any(is_the_line)
    }

    pub fn has_stored_work_for(&self, name: &str) -> bool {
        self.has_stored(|line| line.contains(&format!(r#""username":"{name}""#)))
    }

    pub async fn assert_nothing_is_lost(&self) {
        assert_eq!(*self.owed.borrow(), BTreeSet::new(), "these claims were never answered");
        let (kept, _) = finds(&self.store).await.unwrap();
        for claim in self.server.answered() {
            self.note("results accepted".into());
            for find in truth(&self.server.field(claim)).listed {
                self.note("finds".into());
                let is_kept = kept.iter().any(|it| it.number == find.number.to_string());
                assert!(is_kept || self.has_storage_failed.get(), "{find:?} was not kept");
            }
        }
    }
}
