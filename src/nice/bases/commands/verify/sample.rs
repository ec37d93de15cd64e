//! Draws pieces at random as they stream past, so that no list of them is kept.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::str::FromStr;

use lendwatt_input::{InputError, whole_number};

use super::FirstSearch;
use crate::file::{FileError, Survey};
use crate::merge::{Coverage, Record, Records};

/// Pieces whose searches differ are searched besides the sample, so as to show which is wrong.
const MOST_DISPUTES: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleSize {
    Pieces(u64),
    All,
}

impl FromStr for SampleSize {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        match whole_number(text) {
            Ok(pieces @ 1..) => Ok(Self::Pieces(pieces)),
            _ if text.trim().eq_ignore_ascii_case("all") => Ok(Self::All),
            _ => Err(InputError::Expected("a number of pieces from 1 up, or all")),
        }
    }
}

impl SampleSize {
    pub fn among(self, pieces: u64) -> u64 {
        match self {
            Self::Pieces(size) => size.min(pieces),
            Self::All => pieces,
        }
    }
}

/// Every search of one piece. There is at least one.
pub struct Searches(pub Vec<Record>);

impl Searches {
    pub fn positions(&self) -> Range<u128> {
        self.0[0].piece.positions.clone()
    }

    fn differ(&self) -> bool {
        self.0.iter().any(|one| self.0.iter().any(|other| !one.piece.agrees_with(&other.piece)))
    }

    fn first_search(&self) -> FirstSearch {
        FirstSearch::of(self.0.iter().flat_map(|record| record.source.iter()))
    }
}

/// Gives each piece once, however often it was searched.
struct Pieces {
    records: Records,
    next: Option<Record>,
    /// Those with one start, by their ends.
    ready: BTreeMap<u128, Vec<Record>>,
}

impl Pieces {
    fn of(files: &[Rc<Survey>]) -> Result<Self, FileError> {
        let mut records = Records::of(files)?;
        Ok(Self { next: records.next_record()?, records, ready: BTreeMap::new() })
    }

    fn next_piece(&mut self) -> Result<Option<Searches>, FileError> {
        if self.ready.is_empty() {
            let start = self.next.as_ref().map(|record| record.piece.positions.start);
            while let Some(record) = self.next.take_if(|record| Some(record.piece.positions.start) == start) {
                self.ready.entry(record.piece.positions.end).or_default().push(record);
                self.next = self.records.next_record()?;
            }
        }
        Ok(self.ready.pop_first().map(|(_, records)| Searches(records)))
    }
}

/// What a sample is drawn from.
#[derive(Default)]
pub struct Population {
    pub pieces: u64,
    /// How many of the base's numbers they cover.
    pub numbers: u128,
    /// Those that were left out, because their device failed a check.
    pub withdrawn: u64,
    pub first_searches: BTreeSet<FirstSearch>,
    positions: f64,
}

impl Population {
    pub fn of(files: &[Rc<Survey>]) -> Result<Self, FileError> {
        let subject = files[0].subject();
        let mut population =
            Self { withdrawn: files.iter().map(|file| file.withdrawn).sum(), ..Self::default() };
        let mut coverage = Coverage::new(subject, []);
        let mut pieces = Pieces::of(files)?;
        while let Some(searches) = pieces.next_piece()? {
            let positions = searches.positions();
            population.pieces += 1;
            population.positions += (positions.end - positions.start) as f64;
            population.first_searches.insert(searches.first_search());
            coverage.add(&positions);
        }
        coverage.finish();
        Ok(Self { numbers: subject.base.size() - coverage.unsearched, ..population })
    }

    /// Of a piece, in positions.
    pub fn mean_size(&self) -> f64 {
        self.positions / self.pieces as f64
    }
}

/// Every set of this size is as likely as any other.
struct Draw {
    random: fastrand::Rng,
    wanted: u64,
    unseen: u64,
}

impl Draw {
    fn takes_next(&mut self) -> bool {
        let is_taken = self.random.u64(..self.unseen) < self.wanted;
        self.unseen -= 1;
        self.wanted -= u64::from(is_taken);
        is_taken
    }
}

/// Those of a sample's pieces that one kind of device searched first.
pub struct Sample {
    pieces: Pieces,
    disputes: u32,
    draw: Draw,
    first_search: FirstSearch,
}

impl Sample {
    pub fn new(
        files: &[Rc<Survey>],
        pieces: u64,
        size: u64,
        seed: u32,
        first_search: FirstSearch,
    ) -> Result<Self, FileError> {
        // Bases with as many pieces as each other would otherwise have the same ones drawn.
        let random =
            fastrand::Rng::with_seed(u64::from(seed) << 8 | u64::from(files[0].subject().base.get()));
        Ok(Self {
            pieces: Pieces::of(files)?,
            disputes: 0,
            draw: Draw { random, wanted: size, unseen: pieces },
            first_search,
        })
    }

    pub fn next_piece(&mut self) -> Result<Option<Searches>, FileError> {
        while self.draw.unseen > 0
            && let Some(searches) = self.pieces.next_piece()?
        {
            let is_drawn = self.draw.takes_next();
            let is_disputed = self.disputes < MOST_DISPUTES && searches.differ();
            self.disputes += u32::from(is_disputed);
            if (is_drawn || is_disputed) && searches.first_search() == self.first_search {
                return Ok(Some(searches));
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draw_has_its_size_and_favours_no_piece() {
        let mut times_drawn = [0; 10];
        for seed in 0..10_000 {
            let mut draw = Draw { random: fastrand::Rng::with_seed(seed), wanted: 3, unseen: 10 };
            let drawn = Vec::from_iter((0..10).filter(|_| draw.takes_next()));
            assert_eq!(drawn.len(), 3);
            drawn.iter().for_each(|&piece| times_drawn[piece] += 1);
        }
        assert!(times_drawn.iter().all(|times| (2800..3200).contains(times)), "{times_drawn:?}");
    }

    #[test]
    fn a_size_is_a_number_or_all() {
        assert_eq!(["1e2", " ALL "].map(str::parse), [Ok(SampleSize::Pieces(100)), Ok(SampleSize::All)]);
        assert!("0".parse::<SampleSize>().is_err());
    }
}
