//! The search's two modes, and what a session needs of either one's fields.

use std::borrow::Cow;
use std::ops::Range;

use crate::RangeError;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::cut::{Cut, NiceOnlyField, NiceOnlyFindings};
use super::wire::Witnesses;
use super::{Base, Find, Span, Tally, midout, only, report};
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
    const TAKES_MIDOUT: bool = false;

    fn field(base: Base, start: u128, size: u128) -> Result<Self, RangeError>;
    /// A mid-out field's range is of v.
    fn bounds(&self) -> (Base, Range<u128>);
    fn listed(findings: &Self::Findings) -> &[Find];

    /// It has no bins unless the mode counts.
    fn tally(findings: &Self::Findings) -> Tally {
        Tally { listed: Self::listed(findings).into(), ..Tally::default() }
    }

    fn witnesses(&self, _findings: &Self::Findings) -> Option<Witnesses> {
        None
    }

    /// How many numbers the whole field has.
    fn count(&self) -> u128 {
        let (_, range) = self.bounds();
        self.midout().map_or(range.end - range.start, midout::Field::range_size)
    }

    fn describe(&self) -> report::Field {
        let coordinate = self.midout().map(|field| field.coordinate().to_string());
        report::Field { size: self.count().to_string(), coordinate, ..self.bounds().into() }
    }

    /// This and the next two are for a search that takes mid-out fields.
    fn of_midout(_field: midout::Field) -> Option<Self> {
        None
    }

    fn midout(&self) -> Option<&midout::Field> {
        None
    }

    fn midout_findings(_findings: &Self::Findings) -> Cow<'_, midout::Findings> {
        Cow::default()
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

impl Search for NiceOnlyField {
    const MODE: Mode = Mode::NiceOnly;
    const TAKES_MIDOUT: bool = true;

    fn field(base: Base, start: u128, size: u128) -> Result<Self, RangeError> {
        only::Field::new(base, start, size).map(Self::Consecutive)
    }

    fn bounds(&self) -> (Base, Range<u128>) {
        match self {
            Self::Consecutive(field) => field.bounds(),
            Self::MidOut(field) => (field.base(), field.v_range()),
        }
    }

    fn listed(findings: &NiceOnlyFindings) -> &[Find] {
        match findings {
            Cut::Consecutive(finds) => &finds.listed,
            Cut::MidOut(findings) => &findings.listed,
        }
    }

    fn witnesses(&self, findings: &NiceOnlyFindings) -> Option<Witnesses> {
        match self {
            Self::Consecutive(field) => field.witnesses(&findings.consecutive()),
            Self::MidOut(_) => None,
        }
    }

    fn of_midout(field: midout::Field) -> Option<Self> {
        Some(Self::MidOut(field))
    }

    fn midout(&self) -> Option<&midout::Field> {
        match self {
            Self::Consecutive(_) => None,
            Self::MidOut(field) => Some(field),
        }
    }

    fn midout_findings(findings: &NiceOnlyFindings) -> Cow<'_, midout::Findings> {
        findings.midout()
    }
}
