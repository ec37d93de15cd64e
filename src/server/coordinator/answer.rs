//! What one search says of a field, and how searches are compared.

use lendwatt_nice::Tally;
use lendwatt_nice::report::NearMiss;
use lendwatt_nice::wire::Witnesses;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// Empty in the nice-only mode.
    pub bins: Vec<u64>,
    pub numbers: Vec<NearMiss>,
    pub witnesses: Option<Witnesses>,
}

impl Answer {
    pub fn new(tally: Tally, witnesses: Option<Witnesses>) -> Self {
        Self {
            numbers: NearMiss::list(&tally),
            witnesses: witnesses.filter(|_| tally.bins.is_empty()),
            bins: tally.bins,
        }
    }

    /// Nothing in the one contradicts the other.
    pub fn agrees_with(&self, other: &Self) -> bool {
        (&self.bins, &self.numbers) == (&other.bins, &other.numbers)
            && self.witnesses_match(other) != Some(false)
    }

    /// They agree on something that only a search could know. Anyone can say that a field has no nice number.
    pub fn confirms(&self, other: &Self) -> bool {
        self.agrees_with(other) && (!self.bins.is_empty() || self.witnesses_match(other) == Some(true))
    }

    fn witnesses_match(&self, other: &Self) -> Option<bool> {
        let (own, theirs) = self.witnesses.as_ref().zip(other.witnesses.as_ref())?;
        (own.definition == theirs.definition).then_some(own == theirs)
    }
}
