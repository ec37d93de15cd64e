//! Every near miss and nice number found here, kept whatever becomes of its field.

use lendwatt_client::StoreError;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Base, Find};
use lendwatt_client::{RECORD_VERSION, Storage, Store, Unreadable, read_record, write_record};

/// Each has a record of its own, so tabs need no lock and a number found twice is kept once.
const KEY_PREFIX: &str = "find-";

/// A near miss, or a nice number if `num_uniques` equals `base`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "Find")]
pub struct KeptFind {
    pub base: Base,
    /// In decimal.
    pub number: String,
    pub num_uniques: u32,
    /// The local date, such as `2027-01-31`. Finds that 0.1.0 kept have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub date: Option<String>,
}

impl KeptFind {
    pub fn new(base: Base, find: &Find) -> Self {
        Self { base, number: find.number.to_string(), num_uniques: find.num_uniques, date: None }
    }

    pub fn is_nice(&self) -> bool {
        self.num_uniques == self.base.get()
    }

    /// For a nice number.
    pub fn headline(&self) -> String {
        format!("{} IS A NICE NUMBER IN BASE {}", self.number, self.base)
    }

    /// Returns whether it is stored, which it may have been before, or by a later release.
    pub async fn keep(&self, storage: Storage<'_>) -> bool {
        let key = format!("{KEY_PREFIX}{}-{}", self.base, self.number);
        let Some(stored) = storage.read(&key).await else { return false };
        let dated = Self { date: Some(lendwatt_client::today()), ..self.clone() };
        stored.is_some_and(|text| !matches!(Self::read(&text), Err(Unreadable::Damaged)))
            || storage.write(&key, &write_record(&dated, RECORD_VERSION)).await.is_some()
    }

    fn read(text: &str) -> Result<Self, Unreadable> {
        let find: Self = read_record(text, RECORD_VERSION)?;
        find.number.parse::<u128>().map(|_| find).map_err(|_| Unreadable::Damaged)
    }
}

/// By base, and then ascending. Also gives how many records are damaged or from a later release.
pub async fn finds(store: &dyn Store) -> Result<(Vec<KeptFind>, usize), StoreError> {
    let (mut finds, mut unreadable) = (Vec::new(), 0);
    for key in store.keys(KEY_PREFIX).await? {
        match store.read(&key).await?.as_deref().map(KeptFind::read) {
            Some(Ok(find)) => finds.push(find),
            Some(Err(_)) => unreadable += 1,
            None => {}
        }
    }
    finds.sort_by_cached_key(|find| (find.base.get(), find.number.parse::<u128>().ok()));
    Ok((finds, unreadable))
}
