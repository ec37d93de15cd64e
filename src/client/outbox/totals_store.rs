//! Lifetime totals that equal the work kept, through any crash.
//!
//! Two records cannot be written at once. So each outbox record holds its own credit, in the same write as the
//! work that earned it, and the totals record says how much of each credit it includes already.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use super::format;
use crate::Totals;
use crate::storage::Storage;
use crate::totals::TotalsRecord;

/// Negative when work has been dropped.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    #[serde(with = "As::<DisplayFromStr>")]
    pub searched: i128,
    pub accepted: i64,
}

/// All that has been gained in one outbox record since it was made.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Credit {
    /// Tells it from an earlier record under the same key.
    pub id: u32,
    #[serde(flatten)]
    pub gain: Gain,
}

/// The record writes the totals themselves, with their history.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct StoredTotals {
    #[serde(with = "As::<DisplayFromStr>", skip_serializing)]
    searched: u128,
    #[serde(skip_serializing)]
    accepted: u64,
    /// By the outbox record's key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    included: BTreeMap<String, Credit>,
}

impl StoredTotals {
    fn not_included(&self, key: &str, credit: Credit) -> Gain {
        credit.gain
            - self.included.get(key).filter(|it| it.id == credit.id).map(|it| it.gain).unwrap_or_default()
    }

    fn plus(&self, gain: Gain) -> Totals {
        Totals {
            searched: self.searched.saturating_add_signed(gain.searched),
            accepted: self.accepted.saturating_add_signed(gain.accepted),
        }
    }
}

pub struct TotalsStore<'a> {
    storage: Storage<'a>,
    record: TotalsRecord<'a>,
    /// Of the outbox records for every server.
    prefix: String,
    /// As last read or written.
    book: RefCell<Option<StoredTotals>>,
    pub has_news: Cell<bool>,
}

impl<'a> TotalsStore<'a> {
    pub fn new(storage: Storage<'a>, workload: &str, totals_name: &str) -> Self {
        let (record, prefix) = (TotalsRecord::new(storage, totals_name), format::workload_prefix(workload));
        Self { storage, record, prefix, book: RefCell::default(), has_news: Cell::new(true) }
    }

    /// `None` unless the totals could be read.
    pub fn totals_with(&self, gain: Gain) -> Option<Totals> {
        Some(self.book.borrow().as_ref()?.plus(gain))
    }

    /// What would be lost to the totals if this record were deleted.
    pub fn not_included(&self, key: &str, credit: Credit) -> Gain {
        match &*self.book.borrow() {
            _ if self.record.is_unreadable() => Gain::default(),
            Some(book) => book.not_included(key, credit),
            None => credit.gain,
        }
    }

    /// Brings the totals up to date with every outbox record. Returns whether they are.
    pub async fn update(&self) -> bool {
        let is_done = !self.has_news.take() || self.update_under_lock().await.is_some();
        if !is_done {
            self.has_news.set(true);
        }
        is_done
    }

    async fn update_under_lock(&self) -> Option<()> {
        let (_lock, before) = self.record.open::<StoredTotals>().await?;
        self.book.replace(Some(before.clone()));
        let (mut gain, mut included) = (Gain::default(), BTreeMap::new());
        for key in self.storage.keys(&self.prefix).await? {
            if let Some(credit) = self.storage.read(&key).await?.and_then(|text| format::credit_in(&text)) {
                gain = gain + before.not_included(&key, credit);
                included.insert(key, credit);
            }
        }
        included.retain(|_, credit| credit.gain != Gain::default());
        let Totals { searched, accepted } = before.plus(gain);
        let after = StoredTotals { searched, accepted, included };
        if after != before {
            self.record.write(Totals { searched, accepted }, &after).await?;
        }
        self.book.replace(Some(after));
        Some(())
    }
}

impl Add for Gain {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            searched: self.searched.saturating_add(other.searched),
            accepted: self.accepted.saturating_add(other.accepted),
        }
    }
}

impl Sub for Gain {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            searched: self.searched.saturating_sub(other.searched),
            accepted: self.accepted.saturating_sub(other.accepted),
        }
    }
}

impl std::iter::Sum for Gain {
    fn sum<I: Iterator<Item = Self>>(gains: I) -> Self {
        gains.fold(Self::default(), Self::add)
    }
}
