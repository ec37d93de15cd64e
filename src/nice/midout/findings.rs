//! What a mid-out search found.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::Find;

/// Nice numbers are too rare to show that a search misses none. These are plentiful, and every nice number
/// is in each of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub survivors: u64,
    pub checked: u64,
    /// The wrapping sum of each checked number times its count of distinct digits.
    pub checksum: u32,
}

impl Counts {
    pub fn count_checked(&mut self, find: Find) {
        self.checked += 1;
        self.checksum = self.checksum.wrapping_add((find.number as u32).wrapping_mul(find.num_uniques));
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.survivors = self.survivors.saturating_add(other.survivors);
        self.checked = self.checked.saturating_add(other.checked);
        self.checksum = self.checksum.wrapping_add(other.checksum);
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|counts| total += counts);
        total
    }
}

/// The counts so far in one of a field's parts. See [`super::Field::part`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub index: u32,
    pub counts: Counts,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// How many were searched to the end. A device that skips one cannot pass for having found nothing.
    pub pieces: u64,
    /// Ascending. A part whose counts are all 0 is left out.
    pub parts: Vec<Part>,
    /// The nice numbers, ascending. Under a lowered cutoff, the checked numbers above it.
    pub listed: Vec<Find>,
}

impl Findings {
    pub fn total(&self) -> Counts {
        self.parts.iter().map(|part| part.counts).sum()
    }

    pub fn of_part(&self, index: u32) -> Counts {
        self.position(index).map(|at| self.parts[at].counts).unwrap_or_default()
    }

    pub fn add(&mut self, index: u32, counts: Counts) {
        match self.position(index) {
            Ok(at) => self.parts[at].counts += counts,
            Err(_) if counts == Counts::default() => {}
            Err(at) => self.parts.insert(at, Part { index, counts }),
        }
    }

    pub fn list(&mut self, find: Find) {
        self.listed.insert(self.listed.partition_point(|&listed| listed < find), find);
    }

    pub fn merge(&mut self, other: &Self) {
        self.pieces += other.pieces;
        for part in &other.parts {
            self.add(part.index, part.counts);
        }
        for &find in &other.listed {
            self.list(find);
        }
    }

    fn position(&self, index: u32) -> Result<usize, usize> {
        self.parts.binary_search_by_key(&index, |part| part.index)
    }
}
