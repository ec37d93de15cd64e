//! What a search of some numbers found.

use std::cmp::Reverse;
use std::ops::Range;

use crate::Flaw;
use serde::{Deserialize, Serialize};

use super::{Base, Span, reference};
use lendwatt_engine::Work;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Find {
    pub number: u128,
    pub num_uniques: u32,
}

/// The default has no bins at all, and merges with a tally of any base.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// `bins[i]` counts the numbers with `i + 1` distinct digits.
    pub bins: Vec<u64>,
    /// Every number above the span's cutoff, ascending.
    pub listed: Vec<Find>,
    /// Any one number from the highest bin.
    pub best: Option<Find>,
    /// A run of steps did not end where it should have, so a bit has flipped and the bins are wrong.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_drifted: bool,
}

impl Tally {
    pub fn empty(base: Base) -> Self {
        Self { bins: vec![0; base.get() as usize], ..Self::default() }
    }

    /// Notes a number that has been counted in the bins.
    pub(super) fn consider(&mut self, find: Find, cutoff: u32) {
        if find.num_uniques > cutoff {
            self.listed.push(find);
        }
        self.consider_as_best(find);
    }

    fn consider_as_best(&mut self, find: Find) {
        if self.best.is_none_or(|best| find.beats(&best)) {
            self.best = Some(find);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.bins.resize(self.bins.len().max(other.bins.len()), 0);
        for (bin, count) in self.bins.iter_mut().zip(&other.bins) {
            *bin += count;
        }
        self.has_drifted |= other.has_drifted;
        self.listed.extend(&other.listed);
        self.listed.sort();
        // A GPU names any one of its equals as best, and may list a smaller.
        for &find in other.listed.iter().chain(&other.best) {
            self.consider_as_best(find);
        }
    }

    /// Checks all that can be checked without searching the span again. The client does this to every
    /// batch, and the server to every submission.
    pub fn verify(&self, span: &Span, truncated: bool) -> Result<(), Flaw> {
        let base = span.base();
        if self.has_drifted {
            return Err(Flaw::Drifted);
        }
        if self.bins.len() != base.get() as usize {
            return Err(Flaw::Bins(base));
        }
        let total: u128 = self.bins.iter().copied().map(u128::from).sum();
        if total != span.size().into() {
            return Err(Flaw::Sum { counted: total, size: span.size() });
        }
        if !self.listed.is_sorted_by(|left, right| left.number < right.number) {
            return Err(Flaw::ListedTwice);
        }
        for (num_uniques, &count) in (1..).zip(&self.bins) {
            let expected = if num_uniques > span.cutoff() { count } else { 0 };
            let listed = self.listed.iter().filter(|find| find.num_uniques == num_uniques).count() as u64;
            if listed > expected || listed < expected && !truncated {
                return Err(Flaw::Listed { num_uniques, listed, expected });
            }
        }
        self.listed.iter().chain(&self.best).try_for_each(|find| find.verify(base, &span.numbers()))
    }
}

impl Find {
    /// Of equals the smaller wins, so that all who hear of the same finds, in any order, name the same best.
    pub fn beats(&self, other: &Self) -> bool {
        (self.num_uniques, Reverse(self.number)) > (other.num_uniques, Reverse(other.number))
    }

    pub fn verify(&self, base: Base, numbers: &Range<u128>) -> Result<(), Flaw> {
        let Self { number, num_uniques } = *self;
        if !numbers.contains(&number) {
            return Err(Flaw::Outside(number));
        }
        match reference::num_uniques(base, number) {
            actual if actual == num_uniques => Ok(()),
            actual => Err(Flaw::Uniques { number, actual, num_uniques }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_of_equals_is_the_smallest_in_any_order() {
        let find = |number, num_uniques| Find { number, num_uniques };
        let tallies = [
            Tally { best: Some(find(9, 37)), listed: vec![find(5, 37), find(9, 37)], ..Tally::default() },
            Tally { best: Some(find(7, 37)), ..Tally::default() },
            Tally { best: Some(find(1, 36)), ..Tally::default() },
        ];
        for order in [[0, 1, 2], [1, 0, 2], [2, 1, 0]] {
            let mut sum = Tally::default();
            for place in order {
                sum.merge(&tallies[place]);
            }
            assert_eq!(sum.best, Some(find(5, 37)), "{order:?}");
        }
    }
}
