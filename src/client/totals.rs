//! All the work that has been done here for one workload, over every run, tab and process.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};
use ts_rs::TS;

use crate::storage::{RECORD_VERSION, Storage, read_record, write_record};
use crate::{History, Lock, today};

pub(crate) const KEY_PREFIX: &str = "totals-";
/// Another tab holds the lock only for a few reads and one write.
const LOCK_TRIES: u32 = 20;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// All that has been contributed to one workload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Totals {
    #[serde(with = "As::<DisplayFromStr>")]
    /// Numbers or hashes, in decimal.
    #[ts(type = "string")]
    pub searched: u128,
    /// Fields or shares.
    pub accepted: u64,
}

impl Totals {
    fn plus_growth(self, from: Self, to: Self) -> Self {
        Self {
            searched: self.searched.saturating_add(to.searched - from.searched),
            accepted: self.accepted.saturating_add(to.accepted - from.accepted),
        }
    }
}

pub(super) struct TotalsRecord<'a> {
    storage: Storage<'a>,
    key: String,
    is_unreadable: Cell<bool>,
    /// As last read.
    history: RefCell<History>,
}

impl<'a> TotalsRecord<'a> {
    pub fn new(storage: Storage<'a>, workload: &str) -> Self {
        Self {
            storage,
            key: format!("{KEY_PREFIX}{workload}"),
            is_unreadable: Cell::default(),
            history: RefCell::default(),
        }
    }

    pub fn is_unreadable(&self) -> bool {
        self.is_unreadable.get()
    }

    /// Write it only while the lock is held.
    pub async fn open<T: Default + DeserializeOwned>(&self) -> Option<(Lock, T)> {
        let lock = self.lock().await?;
        let read =
            |text: String| Ok((read_record(&text, RECORD_VERSION)?, read_record(&text, RECORD_VERSION)?));
        match self.storage.read(&self.key).await?.map_or(Ok(Default::default()), read) {
            Ok((totals, history)) => {
                self.history.replace(history);
                Some((lock, totals))
            }
            Err(why) => {
                self.is_unreadable.set(true);
                self.storage.leave_alone(&self.key, why);
                None
            }
        }
    }

    /// `more` is what else the record holds.
    pub async fn write(&self, totals: Totals, more: impl Serialize) -> Option<()> {
        #[derive(Serialize)]
        struct Record<More> {
            #[serde(flatten)]
            history: History,
            #[serde(flatten)]
            more: More,
        }
        let mut history = self.history.take();
        history.advance(totals, today());
        self.storage.write(&self.key, &write_record(&Record { history, more }, RECORD_VERSION)).await
    }

    async fn lock(&self) -> Option<Lock> {
        for _ in (0..LOCK_TRIES).filter(|_| !self.is_unreadable()) {
            if let Some(lock) = self.storage.try_lock(&self.key).await? {
                return Some(lock);
            }
            self.storage.clock.sleep(BETWEEN_TRIES).await;
        }
        None
    }
}

/// For a workload that keeps no work, so that there is none for its totals to equal.
pub(super) struct Lifetime<'a> {
    record: TotalsRecord<'a>,
    /// As last read or written.
    stored: Cell<Option<Totals>>,
    /// How much of this run that includes.
    counted: Cell<Totals>,
}

impl<'a> Lifetime<'a> {
    pub fn new(storage: Storage<'a>, workload: &str) -> Self {
        Self {
            record: TotalsRecord::new(storage, workload),
            stored: Cell::default(),
            counted: Cell::default(),
        }
    }

    pub fn with(&self, this_run: Totals) -> Option<Totals> {
        Some(self.stored.get()?.plus_growth(self.counted.get(), this_run))
    }

    /// Whatever cannot be added now is added the next time.
    pub async fn add(&self, this_run: Totals) {
        if self.stored.get().is_some() && self.counted.get() == this_run {
            return;
        }
        let Some((_lock, before)) = self.record.open::<Totals>().await else { return };
        self.stored.set(Some(before));
        let after = before.plus_growth(self.counted.get(), this_run);
        if after == before || self.record.write(after, ()).await.is_some() {
            self.stored.set(Some(after));
            self.counted.set(this_run);
        }
    }
}
