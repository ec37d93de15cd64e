//! What all the tabs of one schedule share, and the account of what they owe the server.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fastrand::Rng;
use lendwatt_engine::Work;
use lendwatt_nice::finds;
use serde_json::Value;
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

    pub fn assert_totals_are_exact(&self) {
        if self.has_storage_failed.get() {
            return;
        }
        let answered = BTreeSet::from_iter(self.server.answered());
        let searched: u64 = answered.iter().map(|&claim| self.server.field(claim).size()).sum();
        let records = self.store.disk.records.borrow();
        let mut totals = (0, 0);
        let number = |it: &Value| it.as_i64().or_else(|| it.as_str()?.parse().ok()).unwrap_or(0);
        let mut add = |it: &Value, sign: i64| {
            totals = (totals.0 + sign * number(&it["searched"]), totals.1 + sign * number(&it["accepted"]));
        };
        let book: Value = records.get("totals-nice").map_or(Value::Null, |text| text.parse().unwrap());
        add(&book, 1);
        // A crash may have left a record with credit that the totals have yet to take in.
        for (key, text) in records.iter().filter(|(key, _)| key.starts_with("outbox")) {
            let credit = &text.lines().next().unwrap().parse::<Value>().unwrap()["credit"];
            add(credit, 1);
            add(&book["included"][key], -i64::from(book["included"][key]["id"] == credit["id"]));
        }
        assert_eq!(totals, (searched as i64, answered.len() as i64));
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
