//! The search's two modes, and what a session needs of either one's fields.

use std::ops::Range;

use crate::RangeError;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::wire::Witnesses;
use super::{Base, Find, Span, Tally, only};
use lendwatt_engine::Work;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[cfg_attr(not(target_arch = "wasm32"), derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[ts(rename = "NiceMode")]
pub enum Mode {
    /// Count the distinct digits of each number's square and cube
    #[default]
    Detailed,
    /// Skip whatever cannot be nice
    #[cfg_attr(not(target_arch = "wasm32"), value(name = "niceonly", alias = "nice-only"))]
    NiceOnly,
}

impl Mode {
    /// As in the API's routes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Detailed => "detailed",
            Self::NiceOnly => "niceonly",
        }
    }

    /// Nice-only covers so many more numbers that its lifetime totals are kept apart.
    pub fn totals_name(self) -> &'static str {
        match self {
            Self::Detailed => "nice",
            Self::NiceOnly => "nice-only",
        }
    }
}

pub trait Search: Work<Flaw = crate::Flaw> {
    const MODE: Mode;

    fn field(base: Base, start: u128, size: u128) -> Result<Self, RangeError>;
    fn bounds(&self) -> (Base, Range<u128>);
    fn listed(findings: &Self::Findings) -> &[Find];

    /// It has no bins unless the mode counts.
    fn tally(findings: &Self::Findings) -> Tally {
        Tally { listed: Self::listed(findings).into(), ..Tally::default() }
    }

    fn witnesses(&self, _findings: &Self::Findings) -> Option<Witnesses> {
        None
    }
}

impl Search for Span {
    const MODE: Mode = Mode::Detailed;

    fn field(base: Base, start: u128, size: u128) -> Result<Self, RangeError> {
        Self::new(base, start, size)
    }

    fn bounds(&self) -> (Base, Range<u128>) {
        (self.base(), self.numbers())
    }

    fn listed(tally: &Tally) -> &[Find] {
        &tally.listed
    }

    fn tally(tally: &Tally) -> Tally {
        tally.clone()
    }
}

impl Search for only::Field {
    const MODE: Mode = Mode::NiceOnly;

    fn field(base: Base, start: u128, size: u128) -> Result<Self, RangeError> {
        Self::new(base, start, size)
    }

    fn bounds(&self) -> (Base, Range<u128>) {
        (self.base(), self.numbers())
    }

    fn listed(finds: &only::Finds) -> &[Find] {
        &finds.listed
    }

    fn witnesses(&self, finds: &only::Finds) -> Option<Witnesses> {
        Some(Witnesses {
            definition: self.kind().witness_definition(),
            count: finds.witnesses,
            checksum: finds.checksum,
        })
    }
}
