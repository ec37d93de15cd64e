//! Draws pieces at random as they stream past, so that no list of them is kept.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::str::FromStr;

use lendwatt_input::{InputError, whole_number};

use super::FirstSearch;
use crate::file::{FileError, Survey};
use crate::merge::{Record, Records};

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

/// What a sample is drawn from.
#[derive(Default)]
pub struct Population {
    pub pieces: u64,
    pub first_searches: BTreeSet<FirstSearch>,
    positions: f64,
}

impl Population {
    pub fn of(files: &[Rc<Survey>]) -> Result<Self, FileError> {
        let mut population = Self::default();
        let mut records = Records::of(files)?;
        while let Some(Record { piece, source, .. }) = records.next_record()? {
            population.pieces += 1;
            population.positions += (piece.positions.end - piece.positions.start) as f64;
            population.first_searches.insert(FirstSearch::of(&source));
        }
        Ok(population)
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
    records: Records,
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
            records: Records::of(files)?,
            draw: Draw { random, wanted: size, unseen: pieces },
            first_search,
        })
    }

    pub fn next_record(&mut self) -> Result<Option<Record>, FileError> {
        while self.draw.wanted > 0
            && let Some(record) = self.records.next_record()?
        {
            if self.draw.takes_next() && FirstSearch::of(&record.source) == self.first_search {
                return Ok(Some(record));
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
