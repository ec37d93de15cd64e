//! What a run has found in each base, in a form that adds up over its processes.

use serde::{Deserialize, Serialize};

use crate::report::{BestFind, Histogram};
use crate::{Base, Find};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tallies {
    pub current_base: Option<Base>,
    pub bases: Vec<BaseTally>,
}

/// Of the accepted fields and those in hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BaseTally {
    pub base: Base,
    pub bins: Vec<u64>,
    pub best: Option<Find>,
    /// The part of the bins that came with fields that another process began.
    pub inherited: Vec<u64>,
}

impl Tallies {
    pub fn current(&self) -> Option<&BaseTally> {
        self.bases.iter().find(|tally| Some(tally.base) == self.current_base)
    }

    pub fn add(&mut self, later: &Self) {
        self.current_base = later.current_base.or(self.current_base);
        for tally in &later.bases {
            match self.bases.iter_mut().find(|earlier| earlier.base == tally.base) {
                Some(earlier) => earlier.add(tally),
                None => self.bases.push(tally.clone()),
            }
        }
    }
}

impl BaseTally {
    pub fn histogram(&self) -> Histogram {
        Histogram { base: self.base, bins: self.bins.clone() }
    }

    pub fn best(&self) -> Option<BestFind> {
        self.best.map(|find| BestFind::new(self.base, &find))
    }

    /// What the later process inherited has been counted by the one that found it.
    fn add(&mut self, later: &Self) {
        for (index, (bin, count)) in self.bins.iter_mut().zip(&later.bins).enumerate() {
            *bin += count.saturating_sub(later.inherited.get(index).copied().unwrap_or(0));
        }
        if let Some(find) = later.best
            && self.best.is_none_or(|best| find.beats(&best))
        {
            self.best = Some(find);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tallies(base: &str, bins: [u64; 2], inherited: &[u64], best: (u128, u32)) -> Tallies {
        let base = base.parse().unwrap();
        let best = Some(Find { number: best.0, num_uniques: best.1 });
        let tally = BaseTally { base, bins: bins.into(), best, inherited: inherited.into() };
        Tallies { current_base: Some(base), bases: vec![tally] }
    }

    #[test]
    fn a_resumed_field_counts_once_and_each_base_keeps_its_own() {
        let mut run = tallies("40", [10, 4], &[], (7, 36));
        run.add(&Tallies::default());
        run.add(&tallies("50", [1, 1], &[], (8, 44)));
        run.add(&tallies("40", [8, 5], &[3, 4], (9, 35)));
        let current = run.current().unwrap();
        assert_eq!((&current.bins[..], current.best.unwrap().number), (&[15, 5][..], 7));
    }

    #[test]
    fn the_smaller_of_two_equal_finds_is_the_best_whichever_worker_found_it() {
        for [first, second] in [[7, 9], [9, 7]] {
            let mut run = tallies("40", [1, 1], &[], (first, 36));
            run.add(&tallies("40", [1, 1], &[], (second, 36)));
            assert_eq!(run.current().unwrap().best.unwrap().number, 7);
        }
    }
}
