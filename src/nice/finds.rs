//! Every near miss and nice number found here, kept whatever becomes of its field.

use serde::{Deserialize, Serialize};

use super::{Base, Find};
use crate::engine::{Storage, Store, read_record, write_record};

const VERSION: u32 = 1;
/// Each has a record of its own, so tabs need no lock and a number found twice is kept once.
const KEY_PREFIX: &str = "find-";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptFind {
    pub base: Base,
    pub number: String,
    pub num_uniques: u32,
}

impl KeptFind {
    pub(super) fn new(base: Base, find: &Find) -> Self {
        Self { base, number: find.number.to_string(), num_uniques: find.num_uniques }
    }

    pub(super) fn is_nice(&self) -> bool {
        self.num_uniques == self.base.get()
    }

    /// Returns whether it was stored.
    pub(super) async fn keep(&self, storage: Storage<'_>) -> bool {
        let key = format!("{KEY_PREFIX}{}-{}", self.base, self.number);
        storage.write(&key, &write_record(self, VERSION)).await.is_some()
    }
}

/// By base, and then ascending. A record that cannot be read is passed over.
pub async fn finds(store: &dyn Store) -> Result<Vec<KeptFind>, String> {
    let mut finds = Vec::<KeptFind>::new();
    for key in store.keys(KEY_PREFIX).await? {
        finds.extend(store.read(&key).await?.and_then(|text| read_record(&text, VERSION).ok()));
    }
    finds.retain(|find| find.number.parse::<u128>().is_ok());
    finds.sort_by_cached_key(|find| (find.base.get(), find.number.parse::<u128>().ok()));
    Ok(finds)
}
