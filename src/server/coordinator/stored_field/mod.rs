//! What a field is: how it is cut, which results can be its, and how the server searches it. The rules and the
//! store know a field only as a range, so another kind of field is added here.

mod midout;

use std::ops::Range;

use anyhow::Result;
use lendwatt_nice::midout::Layout;
use lendwatt_nice::wire::{Claimed, Submission};
use lendwatt_nice::{Base, Flaw, Mode, Span, Tally, only, report};
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::own_search::OwnSearch;
use super::rules::Policy;
pub use midout::{MidoutTally, Spot};

/// Each mode cuts a base by itself. So the nice-only search has two covers of a base, and either can finish it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldMode {
    Detailed,
    NiceOnly,
    Midout,
}

impl FieldMode {
    pub fn name(self) -> &'static str {
        if self == Self::Midout { "midout" } else { self.public().name() }
    }

    /// What its progress, credit and finds count as.
    pub fn public(self) -> Mode {
        if self == Self::Detailed { Mode::Detailed } else { Mode::NiceOnly }
    }

    /// Those that can finish a base for it.
    pub fn covers(self) -> &'static [Self] {
        if self == Self::Detailed { &[Self::Detailed] } else { &[Self::NiceOnly, Self::Midout] }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredField {
    pub mode: FieldMode,
    pub base: Base,
    /// Only a mid-out field has one.
    pub layout: Option<Layout>,
    /// Of numbers, or of the layout's steps.
    pub range: Range<u128>,
}

impl StoredField {
    /// The size of new fields of consecutive numbers. Either usual one is a minute or less for a CPU thread.
    pub fn size_for(mode: Mode, asked: Option<u64>) -> u64 {
        let (usual, largest) = match mode {
            Mode::Detailed => (10u64.pow(9), Span::MAX_SIZE),
            Mode::NiceOnly => (10u64.pow(13), only::Field::MAX_SIZE),
        };
        asked.unwrap_or(usual).clamp(1, largest)
    }

    /// All that a base's fields are cut from. `None` if it has none of this mode.
    pub fn whole(mode: FieldMode, base: Base) -> Option<Self> {
        if mode != FieldMode::Midout {
            return Some(Self { mode, base, layout: None, range: base.range() });
        }
        let layout = Layout::new(base, midout::coordinate_for(base)?).ok()?;
        Some(Self { mode, base, layout: Some(layout), range: 0..layout.steps() })
    }

    /// The size of a new field of this stretch, for someone who searches `rate` numbers a second.
    pub fn new_size(&self, policy: Policy, rate: f64) -> u64 {
        match self.layout {
            Some(layout) => midout::slices_for(layout, policy.midout_field_size, rate),
            None if self.mode == FieldMode::Detailed => policy.detailed_field_size,
            None => policy.nice_only_field_size,
        }
    }

    /// The first field of this stretch.
    pub fn cut(&self, size: u64) -> Self {
        let Range { start, end } = self.range;
        Self { range: start..end.min(start + u128::from(size)), ..*self }
    }

    /// As a client states it, if that is a field at all.
    pub fn stated(claimed: &Claimed) -> Option<Self> {
        let &Claimed { mode, base, range_start, range_end } = claimed;
        let mode = if mode == Mode::Detailed { FieldMode::Detailed } else { FieldMode::NiceOnly };
        let whole = base.range();
        let is_field = whole.start <= range_start && range_start < range_end && range_end <= whole.end;
        is_field.then_some(Self { mode, base, layout: None, range: range_start..range_end })
    }

    /// The length of its range.
    pub fn size(&self) -> u128 {
        self.range.end - self.range.start
    }

    /// How many numbers it has.
    pub fn count(&self) -> u128 {
        self.layout.map_or(self.size(), |layout| layout.range_size(&self.range))
    }

    /// Where it would lie if each field's numbers were consecutive, for the map of the base.
    pub fn place_in_base(&self) -> Range<u128> {
        let Some(layout) = self.layout else { return self.range.clone() };
        let start = self.base.range().start + layout.range_size(&(0..self.range.start));
        start..start + self.count()
    }

    pub fn coordinate(&self) -> Option<String> {
        self.layout.map(|layout| layout.coordinate().to_string())
    }

    pub fn describe(&self) -> report::Field {
        let start = self.layout.map_or(self.range.start, |layout| layout.v_range(&self.range).start);
        let size = self.count().to_string();
        report::Field { base: self.base, start: start.to_string(), size, coordinate: self.coordinate() }
    }

    /// Checks all that can be checked without searching the field again.
    pub fn verify(&self, submission: &Submission) -> Result<Answer, Flaw> {
        let outside = |_| Flaw::Outside(self.range.start);
        match self.mode {
            FieldMode::Midout => Err(Flaw::OtherRoute),
            FieldMode::Detailed => {
                let tally = submission.tally(self.base)?;
                tally
                    .verify(&Span::new(self.base, self.range.start, self.size()).map_err(outside)?, false)?;
                Ok(Answer::new(tally, None))
            }
            FieldMode::NiceOnly => {
                let mut listed = submission.nice_numbers.clone();
                listed.sort();
                listed.dedup();
                if listed.len() < submission.nice_numbers.len() {
                    return Err(Flaw::ListedTwice);
                }
                if let Some(find) = listed.iter().find(|find| find.num_uniques != self.base.get()) {
                    return Err(Flaw::NotNice(find.number));
                }
                listed.iter().try_for_each(|find| find.verify(self.base, &self.range))?;
                // A tally of other witnesses could never be shown wrong, so it shows nothing.
                let definition = only::Scheme::for_size(self.base, self.size()).witness_definition();
                let witnesses = submission.witnesses.clone().filter(|it| it.definition == definition);
                Ok(Answer::new(Tally { listed, ..Tally::default() }, witnesses))
            }
        }
    }

    /// `None` if the answer stopped being wanted meanwhile.
    pub fn search(&self, search: &mut OwnSearch, is_wanted: impl FnMut() -> bool) -> Result<Option<Answer>> {
        let (start, size) = (self.range.start, self.size());
        match self.mode {
            FieldMode::Midout => self.search_midout(search, is_wanted),
            FieldMode::Detailed => search.run(&Span::new(self.base, start, size)?, 1 << 22, is_wanted),
            FieldMode::NiceOnly => search.run(&only::Field::new(self.base, start, size)?, 256, is_wanted),
        }
    }
}

impl std::fmt::Display for StoredField {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let report::Field { base, start, size, coordinate } = self.describe();
        write!(formatter, "{size} numbers from {start} in base {base}")?;
        coordinate.map_or(Ok(()), |coordinate| write!(formatter, " ({coordinate})"))
    }
}
