//! All the work that has been done here for one workload, over every run, tab and process.

use std::cell::Cell;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::storage::{Storage, read_record, write_record};

const VERSION: u32 = 1;
/// Another tab holds the lock only for one read and one write.
const LOCK_TRIES: u32 = 5;
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    #[serde(serialize_with = "to_text", deserialize_with = "from_text")]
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

fn to_text<S: Serializer>(number: &u128, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u128, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

pub(super) struct Lifetime<'a> {
    storage: Storage<'a>,
    key: String,
    /// As last read or written.
    stored: Cell<Option<Totals>>,
    /// How much of this run that includes.
    counted: Cell<Totals>,
    is_unreadable: Cell<bool>,
}

impl<'a> Lifetime<'a> {
    pub fn new(storage: Storage<'a>, workload: &str) -> Self {
        let key = format!("totals-{workload}");
        Self {
            storage,
            key,
            stored: Cell::default(),
            counted: Cell::default(),
            is_unreadable: Cell::default(),
        }
    }

    pub fn with(&self, this_run: Totals) -> Option<Totals> {
        Some(self.stored.get()?.plus_growth(self.counted.get(), this_run))
    }

    /// Whatever cannot be added now is added the next time.
    pub async fn add(&self, this_run: Totals) {
        let is_due = self.stored.get().is_none() || self.counted.get() != this_run;
        if !is_due || self.is_unreadable.get() {
            return;
        }
        for _ in 0..LOCK_TRIES {
            let Some(lock) = self.storage.try_lock(&self.key).await else { return };
            if lock.is_some() {
                self.add_under_lock(this_run).await;
                return;
            }
            self.storage.clock.sleep(BETWEEN_TRIES).await;
        }
    }

    async fn add_under_lock(&self, this_run: Totals) -> Option<()> {
        let text = self.storage.read(&self.key).await?;
        let before = match text.map_or(Ok(Totals::default()), |text| read_record(&text, VERSION)) {
            Ok(totals) => totals,
            Err(why) => {
                self.is_unreadable.set(true);
                self.storage.leave_alone(&self.key, why);
                return None;
            }
        };
        self.stored.set(Some(before));
        let after = before.plus_growth(self.counted.get(), this_run);
        if after != before {
            self.storage.write(&self.key, &write_record(&after, VERSION)).await?;
        }
        self.stored.set(Some(after));
        self.counted.set(this_run);
        Some(())
    }
}
