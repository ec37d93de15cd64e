//! Adds up a run's counts over its workers, each of which counts from zero.

use lendwatt_control::link::{Fields, Json, fields_of, json_of};
use lendwatt_terminal::Counts;

use crate::supervisor::WorkerId;

/// Hides from the app what a workload counts.
pub trait Ledger: Send {
    /// Takes the place of what this worker has counted before.
    fn enter(&mut self, worker: WorkerId, counts: &Json);
    /// The worker will count no more.
    fn close(&mut self, worker: WorkerId);
    fn sum_before(&self, worker: WorkerId) -> Json;
    /// Of the whole run, as they stand in a status.
    fn fields(&self) -> Fields;
    /// Of the whole run, in words.
    fn figures(&self) -> Vec<String>;
}

#[derive(Default)]
pub struct LedgerOf<C> {
    /// Of the workers before all that have an entry.
    closed: C,
    /// Oldest first.
    entries: Vec<Entry<C>>,
}

struct Entry<C> {
    worker: WorkerId,
    counts: C,
    is_closed: bool,
}

impl<C: Counts> LedgerOf<C> {
    fn sum(&self, is_wanted: impl Fn(WorkerId) -> bool) -> C {
        let mut sum = self.closed.clone();
        for entry in self.entries.iter().filter(|entry| is_wanted(entry.worker)) {
            sum.add(&entry.counts);
        }
        sum
    }
}

impl<C: Counts> Ledger for LedgerOf<C> {
    fn enter(&mut self, worker: WorkerId, counts: &Json) {
        // Only a worker of another release could send counts of another shape.
        let Ok(counts) = serde_json::from_str(counts.get()) else { return };
        match self.entries.iter_mut().find(|entry| entry.worker == worker) {
            Some(entry) => entry.counts = counts,
            None => self.entries.push(Entry { worker, counts, is_closed: false }),
        }
    }

    fn close(&mut self, worker: WorkerId) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.worker == worker) {
            entry.is_closed = true;
        }
        let closed = self.entries.iter().take_while(|entry| entry.is_closed).count();
        for entry in self.entries.drain(..closed) {
            self.closed.add(&entry.counts);
        }
    }

    fn sum_before(&self, worker: WorkerId) -> Json {
        json_of(&self.sum(|other| other < worker))
    }

    fn fields(&self) -> Fields {
        fields_of(&self.sum(|_| true).as_in_status())
    }

    fn figures(&self) -> Vec<String> {
        self.sum(|_| true).figures()
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;

    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Tried {
        tried: u128,
    }

    impl Counts for Tried {
        fn add(&mut self, later: &Self) {
            self.tried += later.tried;
        }

        fn figures(&self) -> Vec<String> {
            Vec::new()
        }
    }

    #[test]
    fn workers_that_overlap_add_up_exactly() {
        let first = WorkerId::default();
        let second = first.next();
        let mut ledger = LedgerOf::<Tried>::default();
        ledger.enter(first, &json_of(&Tried { tried: 1 << 100 }));
        ledger.enter(second, &json_of(&Tried { tried: 5 }));
        ledger.enter(first, &json_of(&Tried { tried: (1 << 100) + 1 }));
        ledger.close(first);
        assert_eq!(ledger.sum_before(second).get(), r#"{"tried":1267650600228229401496703205377}"#);
        ledger.close(second);
        assert_eq!(ledger.fields()["tried"].get(), "1267650600228229401496703205382");
        assert!(ledger.entries.is_empty());
    }
}
