//! What one search says of a field, and how searches are compared.

use lendwatt_nice::Tally;
use lendwatt_nice::report::NearMiss;
use lendwatt_nice::wire::Witnesses;
use serde::{Deserialize, Serialize};

use super::stored_field::MidoutTally;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Empty in the nice-only mode.
    pub bins: Vec<u64>,
    pub numbers: Vec<NearMiss>,
    pub witnesses: Option<Witnesses>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub midout: Option<MidoutTally>,
}

impl Answer {
    pub fn new(tally: Tally, witnesses: Option<Witnesses>) -> Self {
        Self { numbers: NearMiss::list(&tally), witnesses, midout: None, bins: tally.bins }
    }

    /// It says something that only a search could know. Anyone can say that a field has no nice number.
    pub fn has_tally(&self) -> bool {
        !self.bins.is_empty() || self.witnesses.is_some() || self.midout.is_some()
    }

    /// Nothing in the one contradicts the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        if self.has_tally() && other.has_tally() { self == other } else { self.numbers == other.numbers }
    }
}
