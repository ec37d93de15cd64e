//! Turns blocks of per-lane counts into a tally, without leaving the vector registers for the bins.

use fearless_simd::prelude::*;

use super::digits::count_where;
use crate::{Find, Span, Tally};
use lendwatt_engine::Work;

/// As many as a byte can count.
pub const BLOCK_STEPS: usize = 255;

/// Lane l searches the `run` numbers from offset l × run. The last lanes may overhang the span.
pub struct Lanes<'a> {
    pub span: &'a Span,
    pub run: u64,
}

impl<'a> Lanes<'a> {
    pub fn new(span: &'a Span, lanes: usize) -> Self {
        Self { span, run: span.size().div_ceil(lanes as u64) }
    }

    pub fn number(&self, lane: usize, step: u64) -> u128 {
        self.span.numbers().start + u128::from(lane as u64 * self.run + step)
    }

    /// `block[i]` holds every lane's count of distinct digits at step `first_step + i`.
    #[inline(always)]
    pub fn record<S: Simd>(&self, simd: S, block: &mut [S::u8s], first_step: u64, tally: &mut Tally) {
        let (mut lowest, mut highest) = (block[0], block[0]);
        for &uniques in block.iter() {
            lowest = lowest.min(uniques);
            highest = highest.max(uniques);
        }
        // Overhanging numbers become zeros, which no bin counts.
        for offset in self.span.size()..self.run * S::u8s::LEN as u64 {
            if let Some(index) = (offset % self.run).checked_sub(first_step)
                && index < block.len() as u64
            {
                block[index as usize].as_mut_slice()[(offset / self.run) as usize] = 0;
            }
        }

        let highest = highest.reduce_max();
        // A flipped bit can make a count that has no bin.
        for value in lowest.reduce_min().max(1)..=highest.min(tally.bins.len() as u8) {
            let mut matches = S::u8s::splat(simd, 0);
            for uniques in block.iter() {
                matches = count_where::<S>(matches, uniques.simd_eq(value));
            }
            let count: u32 = matches.as_slice().iter().map(|&count| u32::from(count)).sum();
            tally.bins[usize::from(value) - 1] += u64::from(count);
        }

        let bar = tally.best.map_or(0, |best| best.num_uniques).min(self.span.cutoff());
        if u32::from(highest) > bar {
            for (step, uniques) in (first_step..).zip(block.iter()) {
                if uniques.simd_gt(bar as u8).any_true() {
                    self.note_finds(uniques.as_slice(), step, bar, tally);
                }
            }
        }
    }

    #[cold]
    fn note_finds(&self, uniques: &[u8], step: u64, bar: u32, tally: &mut Tally) {
        for (lane, &count) in uniques.iter().enumerate().filter(|&(_, &count)| u32::from(count) > bar) {
            tally.consider(
                Find { number: self.number(lane, step), num_uniques: count.into() },
                self.span.cutoff(),
            );
        }
    }
}
