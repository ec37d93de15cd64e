//! The coordinator's decisions, as functions of plain values. Nothing here reads a clock, draws a lot or runs
//! SQL: the store gathers the facts, and carries out what is decided. Times are in seconds.

pub mod handout;
pub mod reputation;
pub mod verdict;

use lendwatt_nice::{Base, only};
use serde::{Deserialize, Serialize};

use super::stored_field::FieldMode;

/// How much a result must be backed up before it finishes its field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Confirm {
    /// Trust everyone, even a result with no tally
    None,
    /// Have some of each member's fields searched again
    #[default]
    Sample,
    /// Have every field searched twice
    All,
}

/// What the organiser has chosen.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub first_base: Base,
    /// It does not go on to the next base.
    pub stays: bool,
    pub detailed_field_size: u64,
    pub nice_only_field_size: u64,
    /// With none, each field suits its claimant.
    pub midout_field_size: Option<u64>,
    pub confirm: Confirm,
    /// The server has a thread of its own to search with.
    pub has_spare_thread: bool,
}

impl Policy {
    /// Those that new fields are cut from, in order.
    pub fn bases(self, mode: FieldMode) -> impl Iterator<Item = Base> {
        let has_work = move |base: Base| mode == FieldMode::Detailed || only::has_roots(base);
        let follows = move |base: Base| !self.stays && base.get() > self.first_base.get() && has_work(base);
        Base::all().filter(move |&base| base == self.first_base || follows(base))
    }
}
