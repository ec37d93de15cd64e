//! Announces a part's nice numbers, and keeps its finds in the data folder.

use std::cell::RefCell;
use std::collections::BTreeSet;

use lendwatt_client::Storage;
use lendwatt_nice::{Base, Find, KeptFind};

use crate::AnyBase;

/// A detailed base can have a million near misses, so keeping them must not hold up the saving of pieces.
pub struct Finds<'a> {
    /// A base that the kernels do not take has no finds to keep.
    base: Option<Base>,
    storage: Storage<'a>,
    nice: RefCell<Vec<KeptFind>>,
    /// By their counts of distinct digits, so that the best are kept first.
    unkept: RefCell<BTreeSet<(u32, u128)>>,
}

impl<'a> Finds<'a> {
    pub fn new(base: AnyBase, storage: Storage<'a>) -> Self {
        Self { base: base.for_kernels(), storage, nice: RefCell::default(), unkept: RefCell::default() }
    }

    pub fn nice(&self) -> Vec<KeptFind> {
        self.nice.borrow().clone()
    }

    pub fn note(&self, finds: Vec<Find>, announce: impl Fn(String)) {
        let Some(base) = self.base else { return };
        for find in finds {
            let record = KeptFind::new(base, &find);
            if record.is_nice() && !self.nice.borrow().contains(&record) {
                announce(format!("{} is a nice number in base {base}!", find.number));
                self.nice.borrow_mut().push(record);
            }
            self.unkept.borrow_mut().insert((find.num_uniques, find.number));
        }
    }

    /// Returns when all are kept, or storage has refused one. It may be dropped at any time, and loses none.
    pub async fn keep(&self) {
        let Some(base) = self.base else { return };
        let best = || self.unkept.borrow().last().copied();
        while let Some((num_uniques, number)) = best()
            && KeptFind::new(base, &Find { number, num_uniques }).keep(self.storage).await
        {
            self.unkept.borrow_mut().remove(&(num_uniques, number));
        }
    }
}
