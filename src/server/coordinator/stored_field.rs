//! A field as the server knows it: which numbers, and in which mode.

use std::ops::Range;

use lendwatt_nice::Flaw;
use lendwatt_nice::wire::Submission;
use lendwatt_nice::{Base, Mode, Span, Tally, only};

/// The size of new fields. Either usual one is a minute or less for a CPU thread.
pub fn field_size(mode: Mode, asked: Option<u64>) -> u64 {
    let (usual, largest) = match mode {
        Mode::Detailed => (10u64.pow(9), Span::MAX_SIZE),
        Mode::NiceOnly => (10u64.pow(13), only::Field::MAX_SIZE),
    };
    asked.unwrap_or(usual).min(largest)
}

#[derive(Debug, PartialEq)]
pub struct StoredField {
    pub mode: Mode,
    pub base: Base,
    pub numbers: Range<u128>,
}

impl StoredField {
    pub fn size(&self) -> u128 {
        self.numbers.end - self.numbers.start
    }

    /// Checks all that can be checked without searching the field again.
    pub fn verify(&self, submission: &Submission) -> Result<Tally, Flaw> {
        match self.mode {
            Mode::Detailed => {
                let tally = submission.tally(self.base)?;
                let span = Span::new(self.base, self.numbers.start, self.size());
                tally.verify(&span.map_err(|_| Flaw::Outside(self.numbers.start))?, false).map(|()| tally)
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
                Ok(Tally { listed, ..Tally::default() })
            }
        }
    }
}

impl std::fmt::Display for StoredField {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} numbers from {} in base {}", self.size(), self.numbers.start, self.base)
    }
}
