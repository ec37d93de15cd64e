//! What a field is: how it is cut, which results can be its, and how the server searches it. The rules and the
//! store know a field only as a range, so another kind of field is added here.

use std::ops::Range;

use anyhow::Result;
use lendwatt_nice::wire::{Claimed, Submission};
use lendwatt_nice::{Base, Flaw, Mode, Span, Tally, only};

use super::answer::Answer;
use super::own_search::OwnSearch;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredField {
    pub mode: Mode,
    pub base: Base,
    pub numbers: Range<u128>,
}

impl StoredField {
    /// The size of new fields. Either usual one is a minute or less for a CPU thread.
    pub fn size_for(mode: Mode, asked: Option<u64>) -> u64 {
        let (usual, largest) = match mode {
            Mode::Detailed => (10u64.pow(9), Span::MAX_SIZE),
            Mode::NiceOnly => (10u64.pow(13), only::Field::MAX_SIZE),
        };
        asked.unwrap_or(usual).clamp(1, largest)
    }

    /// All that a base's fields are cut from.
    pub fn whole(mode: Mode, base: Base) -> Self {
        Self { mode, base, numbers: base.range() }
    }

    /// The first field of this stretch.
    pub fn cut(&self, size: u64) -> Self {
        let Range { start, end } = self.numbers;
        Self { numbers: start..end.min(start + u128::from(size)), ..*self }
    }

    /// As a client states it, if that is a field at all.
    pub fn stated(claimed: &Claimed) -> Option<Self> {
        let &Claimed { mode, base, range_start, range_end } = claimed;
        let whole = base.range();
        let is_field = whole.start <= range_start && range_start < range_end && range_end <= whole.end;
        is_field.then_some(Self { mode, base, numbers: range_start..range_end })
    }

    pub fn size(&self) -> u128 {
        self.numbers.end - self.numbers.start
    }

    /// Checks all that can be checked without searching the field again.
    pub fn verify(&self, submission: &Submission) -> Result<Answer, Flaw> {
        let outside = |_| Flaw::Outside(self.numbers.start);
        match self.mode {
            Mode::Detailed => {
                let tally = submission.tally(self.base)?;
                tally.verify(
                    &Span::new(self.base, self.numbers.start, self.size()).map_err(outside)?,
                    false,
                )?;
                Ok(Answer::new(tally, None))
            }
            Mode::NiceOnly => {
                let mut listed = submission.nice_numbers.clone();
                listed.sort();
                listed.dedup();
                if listed.len() < submission.nice_numbers.len() {
                    return Err(Flaw::ListedTwice);
                }
                if let Some(find) = listed.iter().find(|find| find.num_uniques != self.base.get()) {
                    return Err(Flaw::NotNice(find.number));
                }
                listed.iter().try_for_each(|find| find.verify(self.base, &self.numbers))?;
                // A tally of other witnesses could never be shown wrong, so it shows nothing.
                let definition = only::Scheme::for_size(self.base, self.size()).witness_definition();
                let witnesses = submission.witnesses.clone().filter(|it| it.definition == definition);
                Ok(Answer::new(Tally { listed, ..Tally::default() }, witnesses))
            }
        }
    }

    /// `None` if the answer stopped being wanted meanwhile.
    pub fn search(&self, search: &mut OwnSearch, is_wanted: impl FnMut() -> bool) -> Result<Option<Answer>> {
        let (start, size) = (self.numbers.start, self.size());
        match self.mode {
            Mode::Detailed => search.run(&Span::new(self.base, start, size)?, 1 << 22, is_wanted),
            Mode::NiceOnly => search.run(&only::Field::new(self.base, start, size)?, 256, is_wanted),
        }
    }
}

impl std::fmt::Display for StoredField {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} numbers from {} in base {}", self.size(), self.numbers.start, self.base)
    }
}
